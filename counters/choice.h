/* From the names that a user gave to the counters that they mean. */
#pragma once

#include "counters/catalogue.h"

#define HARDWARE_COUNTERS_MAX (COUNTERS_MAX - STATISTIC_COUNT)

struct counter_choice {
	uint32_t statistics; /* A mask. */
	bool has_counts;
	const struct hardware_counter *hardware[HARDWARE_COUNTERS_MAX]; /* In the catalogues, and no name twice. */
	uint32_t hardware_count;
};

/* What a GPU has besides our own. */
struct counter_offer {
	const char *gpu;
	const struct catalogue *catalogues;
	size_t catalogue_count;
};

/* The names are joined by "+". `complain` gets one line for each that is left out. */
struct counter_choice counters_choose(const char *names, const struct counter_offer *offer,
                                      void (*complain)(const char *line));
