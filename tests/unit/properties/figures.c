/* The statistics of core/, against slow and plain ways to the same figures. */
#include <string.h>

#include "base/intervals.h"
#include "core/stats/histogram.h"
#include "core/stats/rank.h"
#include "tests/unit/properties/cases.h"

#define FRAMES_MAX 5000
#define LAST_BIN_NS (HISTOGRAM_BIN_NS * HISTOGRAM_PAGE_BINS * HISTOGRAM_PAGES)

enum shape {
	SHAPE_STEADY,
	SHAPE_EVEN,
	SHAPE_ANY_SCALE,
	SHAPE_TWO_RATES,
	SHAPE_LONG_TAIL,
	SHAPE_BIN_EDGES,
	SHAPE_PAGE_EDGES,
	SHAPE_RISING,
	SHAPE_COUNT,
};

static int64_t lengths_ns[FRAMES_MAX];

static int64_t draw_length(enum shape shape, int64_t usual_ns, size_t index)
{
	switch (shape) {
	case SHAPE_STEADY:
		return usual_ns;
	case SHAPE_EVEN:
		return draw(1, 2 * usual_ns);
	case SHAPE_ANY_SCALE:
		return draw_scale(1, 3600 * NS_PER_S);
	case SHAPE_TWO_RATES:
		return usual_ns * draw(1, 3) + draw(0, MS(0.2));
	case SHAPE_LONG_TAIL:
		return one_in(50) ? draw_scale(usual_ns, 60 * NS_PER_S) : usual_ns + draw(0, usual_ns / 10);
	case SHAPE_BIN_EDGES:
		return (usual_ns / HISTOGRAM_BIN_NS + draw(1, 4)) * HISTOGRAM_BIN_NS + draw(-1, 2);
	case SHAPE_PAGE_EDGES:
		return draw(1, HISTOGRAM_PAGES + 2) * HISTOGRAM_PAGE_BINS * HISTOGRAM_BIN_NS + draw(-1, 2);
	default:
		return usual_ns + (int64_t)index * usual_ns / 100;
	}
}

/* Draws no more frames past the last bin than the histogram can keep exactly. */
static size_t draw_frames(void)
{
	enum shape shape = draw(0, SHAPE_COUNT);
	size_t count = draw_scale(1, FRAMES_MAX), long_count = 0;
	int64_t usual_ns = draw_scale(MS(0.02), MS(500));

	for (size_t i = 0; i < count; i++) {
		lengths_ns[i] = draw_length(shape, usual_ns, i);
		long_count += lengths_ns[i] >= LAST_BIN_NS;
		if (long_count > HISTOGRAM_LONG_MAX)
			return i;
	}
	return count;
}

static int by_length(const void *left, const void *right)
{
	const int64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static double longest_mean_ns(size_t count, size_t taken)
{
	double sum_ns = 0;

	for (size_t i = count - taken; i < count; i++)
		sum_ns += (double)lengths_ns[i];
	return sum_ns / (double)taken;
}

static unsigned draw_share(size_t turn)
{
	static const unsigned reported[] = { 1, 10, 500, 990, 999, 1000 };

	return turn < COUNT_OF(reported) ? reported[turn] : draw(1, 1001);
}

static size_t rank_of(size_t count, unsigned per_mille)
{
	return (size_t)ceil((double)(count * per_mille) / 1000);
}

TEST(percentiles_and_lows_are_within_a_bin_of_those_of_sorting)
{
	static struct histogram histogram;

	for (uint64_t done = 0; next_case(&done, 300, 100000);) {
		size_t count = draw_frames();

		histogram_clear(&histogram);
		for (size_t i = 0; i < count; i++)
			histogram_add(&histogram, lengths_ns[i]);
		qsort(lengths_ns, count, sizeof(lengths_ns[0]), by_length);
		assert_int_equal(histogram.max_ns, lengths_ns[count - 1]);
		for (size_t turn = 0; turn < 10; turn++) {
			unsigned share = draw_share(turn);
			size_t rank = rank_of(count, share);

			assert_within(histogram_percentile_ns(&histogram, share), lengths_ns[rank - 1], HISTOGRAM_BIN_NS);
			assert_within(histogram_longest_mean_ns(&histogram, share), longest_mean_ns(count, rank), HISTOGRAM_BIN_NS);
		}
	}
}

TEST(the_ranks_of_a_log_are_exactly_those_of_sorting)
{
	static float values[FRAMES_MAX];

	for (uint64_t done = 0; next_case(&done, 100, 20000);) {
		size_t count = draw_frames();

		for (size_t i = 0; i < count; i++) {
			values[i] = (float)lengths_ns[i];
			lengths_ns[i] = (int64_t)values[i];
		}
		qsort(lengths_ns, count, sizeof(lengths_ns[0]), by_length);
		for (size_t turn = 0; turn < 7; turn++) {
			unsigned share = draw_share(turn);
			size_t rank = rank_of(count, share);

			assert_int_equal(rank_at(count, share), rank);
			assert_int_equal(rank_select(values, count, rank), lengths_ns[rank - 1]);
			assert_about(rank_largest_mean(values, count, rank), longest_mean_ns(count, rank));
		}
	}
}

/* A set that has been full has closed gaps, so it may hold more than was added, and never less. */
TEST(a_union_of_intervals_is_what_marking_each_nanosecond_gives)
{
	static struct intervals set;
	static bool marked[20000];

	for (uint64_t done = 0; next_case(&done, 100, 30000);) {
		int64_t span_ns = draw_scale(100, sizeof(marked)), longest_ns = draw_scale(2, 50);
		bool was_full = false;

		set.count = 0;
		memset(marked, 0, sizeof(marked));
		for (int64_t left = draw_scale(1, 4000); left > 0; left--) {
			int64_t start_ns = draw(0, span_ns - longest_ns), end_ns = start_ns + draw(-1, longest_ns);

			was_full |= set.count == INTERVALS_MAX;
			intervals_add(&set, start_ns, end_ns);
			memset(marked + start_ns, true, MAX(end_ns - start_ns, 0));
		}
		for (size_t i = 1; i < set.count; i++)
			assert_true(set.at[i - 1].start_ns < set.at[i - 1].end_ns && set.at[i - 1].end_ns < set.at[i].start_ns);
		for (int turn = 0; turn < 5; turn++) {
			int64_t from_ns = draw(0, span_ns), to_ns = draw(from_ns, span_ns), expected_ns = 0;

			for (int64_t at = from_ns; at < to_ns; at++)
				expected_ns += marked[at];
			assert_in_range(intervals_overlap_ns(&set, from_ns, to_ns), expected_ns,
			                was_full ? to_ns - from_ns : expected_ns);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		PROPERTY(percentiles_and_lows_are_within_a_bin_of_those_of_sorting),
		PROPERTY(the_ranks_of_a_log_are_exactly_those_of_sorting),
		PROPERTY(a_union_of_intervals_is_what_marking_each_nanosecond_gives),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
