/* Resolves the counter names that a user gave. */
#pragma once

#include "counters/catalogue.h"

#define HARDWARE_COUNTERS_MAX (COUNTERS_MAX - STATISTIC_COUNT)

struct counter_choice {
	uint32_t statistics; /* A mask. */
	bool has_counts;
	const struct hardware_counter *hardware[HARDWARE_COUNTERS_MAX]; /* In the catalogues. Names are unique. */
	uint32_t hardware_count;
};

/* A GPU's name, and the hardware counters of each of its queue families. */
struct counter_offer {
	const char *gpu;
	const struct catalogue *catalogues;
	size_t catalogue_count;
};

/* `names` are joined by "+". `complain` is called with one line for each name that is left out. */
struct counter_choice counters_choose(const char *names, const struct counter_offer *offer,
                                      void (*complain)(const char *line));
