/* The machine's demand for processors, as sampled while frames are late. Starts zeroed. */
#pragma once

#include "base/intervals.h"

#define PRESSURE_SAMPLES 128

/* Running totals. Each is ABSENT if the kernel does not give it. */
struct pressure_sample {
	int64_t at_ns;
	int64_t waited_ns; /* PSI: the time in which some thread on the machine waited for a processor. */
	int64_t others_ns; /* The CPU time of all other processes, in steps of 10 ms. */
};

struct pressure {
	struct pressure_sample samples[PRESSURE_SAMPLES];
	size_t added;
};

/* How far the totals rose in a span. Each is ABSENT if it is not known. */
struct pressure_rise {
	struct interval span;
	int64_t waited_ns, others_ns;
};

void pressure_add(struct pressure *pressure, const struct pressure_sample *sample);
/* Returns the rise from the first to the last sample in the stretch. */
struct pressure_rise pressure_rise_in(const struct pressure *pressure, struct interval stretch);
