#include "core/stats/histogram.h"

#include "tests/unit/core/draw.h"

#define FRAMES_MAX 20000
#define EXACT_TO_NS (50 * NS_PER_US)

static struct histogram histogram;
static int64_t lengths_ns[FRAMES_MAX];
static size_t count;

static void clear(void)
{
	histogram_clear(&histogram);
	count = 0;
}

static void add(size_t frames, int64_t low_ns, int64_t high_ns)
{
	for (; frames > 0; frames--, count++) {
		lengths_ns[count] = draw(low_ns, high_ns);
		histogram_add(&histogram, lengths_ns[count]);
	}
}

static int by_length(const void *left, const void *right)
{
	const int64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void assert_agrees_with_sorting(void)
{
	static const unsigned shares[] = { 1, 10, 500, 990, 999, 1000 };

	qsort(lengths_ns, count, sizeof(lengths_ns[0]), by_length);
	assert_int_equal(histogram.count, count);
	assert_int_equal(histogram.max_ns, lengths_ns[count - 1]);
	for (size_t i = 0; i < COUNT_OF(shares); i++) {
		size_t rank = (size_t)ceil((double)(count * shares[i]) / 1000);
		double mean_ns = 0;

		for (size_t back = 1; back <= rank; back++)
			mean_ns += (double)lengths_ns[count - back] / (double)rank;
		assert_within(histogram_percentile_ns(&histogram, shares[i]), lengths_ns[rank - 1], EXACT_TO_NS);
		assert_within(histogram_longest_mean_ns(&histogram, shares[i]), mean_ns, EXACT_TO_NS);
	}
}

TEST(ranks_are_right_at_every_small_count)
{
	clear();
	while (count < 1100) {
		add(1, MS(1), MS(3000));
		assert_agrees_with_sorting();
	}
}

TEST(a_game_with_a_long_tail_agrees_with_sorting)
{
	clear();
	add(19000, MS(16), MS(17.5));
	add(300, MS(20), MS(60));
	add(25, MS(100), MS(900));
	assert_agrees_with_sorting();
}

TEST(frames_shorter_than_a_bin_agree_with_sorting)
{
	clear();
	add(5000, 1, MS(0.3));
	assert_agrees_with_sorting();
}

TEST(frames_past_the_last_bin_agree_with_sorting)
{
	clear();
	add(HISTOGRAM_LONG_MAX - 50, MS(3300), MS(600000));
	add(50, MS(3250), MS(3300));
	add(3000, MS(5), MS(20));
	assert_agrees_with_sorting();
}

TEST(more_long_frames_than_fit_keep_their_sum_and_the_worst)
{
	int64_t sum_ns = 0, max_ns = 0;

	clear();
	add(1000, MS(4000), MS(9000));
	for (size_t i = 0; i < count; i++) {
		sum_ns += lengths_ns[i];
		max_ns = MAX(max_ns, lengths_ns[i]);
	}
	assert_within(histogram_longest_mean_ns(&histogram, 1000), sum_ns / 1000, EXACT_TO_NS);
	assert_int_equal(histogram_percentile_ns(&histogram, 1000), max_ns);
	assert_within(histogram_percentile_ns(&histogram, 500), MS(6500), MS(300));
}

TEST(the_worst_frame_is_exact_in_a_shared_bin)
{
	clear();
	histogram_add(&histogram, 20000001);
	histogram_add(&histogram, 20049999);
	assert_int_equal(histogram_percentile_ns(&histogram, 990), 20049999);
	assert_int_equal(histogram_longest_mean_ns(&histogram, 10), 20049999);
}

TEST(clearing_leaves_nothing)
{
	static const struct histogram empty;

	clear();
	add(5000, 1, MS(4000));
	clear();
	assert_memory_equal(&histogram, &empty, sizeof(empty));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranks_are_right_at_every_small_count),
		cmocka_unit_test(a_game_with_a_long_tail_agrees_with_sorting),
		cmocka_unit_test(frames_shorter_than_a_bin_agree_with_sorting),
		cmocka_unit_test(frames_past_the_last_bin_agree_with_sorting),
		cmocka_unit_test(more_long_frames_than_fit_keep_their_sum_and_the_worst),
		cmocka_unit_test(the_worst_frame_is_exact_in_a_shared_bin),
		cmocka_unit_test(clearing_leaves_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
