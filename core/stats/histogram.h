/* Frame times in constant memory. Starts zeroed; the pages of bins that no frame falls in are never touched. */
#pragma once

#include <stddef.h>

#include "base/units.h"

#define HISTOGRAM_BIN_NS (50 * NS_PER_US)
#define HISTOGRAM_PAGE_BINS 256
#define HISTOGRAM_PAGES 256
#define HISTOGRAM_LONG_MAX 256

struct histogram_bin {
	uint64_t count;
	int64_t sum_ns;
};

struct histogram {
	uint64_t count;
	int64_t max_ns;
	/* Frames past the last bin (3.3 s), shortest first, each in a bin of its own while there is room. */
	struct histogram_bin long_frames[HISTOGRAM_LONG_MAX];
	size_t long_count;
	struct histogram_bin page_sums[HISTOGRAM_PAGES];
	struct histogram_bin bins[HISTOGRAM_PAGES][HISTOGRAM_PAGE_BINS];
};

void histogram_add(struct histogram *histogram, int64_t length_ns);
void histogram_clear(struct histogram *histogram);
void histogram_copy(struct histogram *copy, const struct histogram *histogram);

/* These need one frame or more, and are exact to a bin's width. */

/* The ceil(n × per_mille / 1000)-th shortest frame. */
int64_t histogram_percentile_ns(const struct histogram *histogram, unsigned per_mille);
/* The mean of the ceil(n × per_mille / 1000) longest frames. */
int64_t histogram_longest_mean_ns(const struct histogram *histogram, unsigned per_mille);
