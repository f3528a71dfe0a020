#include "core/stats/histogram.h"

#include <string.h>

#include "base/macros.h"
#include "core/stats/rank.h"

/* A walk down from the longest frame. */
struct descent {
	uint64_t left;
	int64_t sum_ns;
	int64_t last_ns;
};

static void bin_add(struct histogram_bin *bin, int64_t length_ns)
{
	bin->count++;
	bin->sum_ns += length_ns;
}

static int64_t bin_mean_ns(const struct histogram_bin *bin)
{
	return bin->sum_ns / (int64_t)bin->count;
}

static void add_long_frame(struct histogram *histogram, int64_t length_ns)
{
	struct histogram_bin *bins = histogram->long_frames;
	size_t at = 0;

	while (at < histogram->long_count && bin_mean_ns(&bins[at]) < length_ns)
		at++;
	if (histogram->long_count < HISTOGRAM_LONG_MAX) {
		memmove(&bins[at + 1], &bins[at], (histogram->long_count++ - at) * sizeof(*bins));
		bins[at] = (struct histogram_bin){ 0 };
	}
	bin_add(&bins[MIN(at, HISTOGRAM_LONG_MAX - 1)], length_ns);
}

void histogram_add(struct histogram *histogram, int64_t length_ns)
{
	int64_t index = length_ns / HISTOGRAM_BIN_NS;
	int64_t page = index / HISTOGRAM_PAGE_BINS;

	histogram->count++;
	histogram->max_ns = MAX(histogram->max_ns, length_ns);
	if (page >= HISTOGRAM_PAGES) {
		add_long_frame(histogram, length_ns);
		return;
	}
	bin_add(&histogram->page_sums[page], length_ns);
	bin_add(&histogram->bins[page][index % HISTOGRAM_PAGE_BINS], length_ns);
}

void histogram_clear(struct histogram *histogram)
{
	for (size_t page = 0; page < HISTOGRAM_PAGES; page++)
		if (histogram->page_sums[page].count)
			memset(histogram->bins[page], 0, sizeof(histogram->bins[page]));
	memset(histogram, 0, offsetof(struct histogram, bins));
}

void histogram_copy(struct histogram *copy, const struct histogram *histogram)
{
	histogram_clear(copy);
	memcpy(copy, histogram, offsetof(struct histogram, bins));
	for (size_t page = 0; page < HISTOGRAM_PAGES; page++)
		if (histogram->page_sums[page].count)
			memcpy(copy->bins[page], histogram->bins[page], sizeof(copy->bins[page]));
}

static void descend_bins(struct descent *descent, const struct histogram_bin *bins, size_t count)
{
	while (count-- > 0 && descent->left > 0) {
		uint64_t taken = MIN(descent->left, bins[count].count);

		if (!taken)
			continue;
		descent->last_ns = bin_mean_ns(&bins[count]);
		descent->sum_ns += descent->last_ns * (int64_t)taken;
		descent->left -= taken;
	}
}

static struct descent descend(const struct histogram *histogram, uint64_t frames)
{
	struct descent descent = { .left = frames };

	if (frames == 1)
		return (struct descent){ .sum_ns = histogram->max_ns, .last_ns = histogram->max_ns };
	descend_bins(&descent, histogram->long_frames, histogram->long_count);
	for (size_t page = HISTOGRAM_PAGES; page-- > 0 && descent.left > 0;) {
		if (histogram->page_sums[page].count < descent.left)
			descend_bins(&descent, &histogram->page_sums[page], 1);
		else
			descend_bins(&descent, histogram->bins[page], HISTOGRAM_PAGE_BINS);
	}
	return descent;
}

int64_t histogram_percentile_ns(const struct histogram *histogram, unsigned per_mille)
{
	return descend(histogram, histogram->count + 1 - rank_at(histogram->count, per_mille)).last_ns;
}

int64_t histogram_longest_mean_ns(const struct histogram *histogram, unsigned per_mille)
{
	uint64_t frames = rank_at(histogram->count, per_mille);

	return descend(histogram, frames).sum_ns / (int64_t)frames;
}
