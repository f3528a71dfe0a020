#include "core/stats/compare.h"

#include <stdbool.h>

#include "core/stats/rank.h"
#include "tests/unit/core/draw.h"

#define FRAMES 4000
#define TRIALS 300

static float lengths[FRAMES];

static double draw_normal(void)
{
	return (double)(draw(0, 1000) + draw(0, 1000) + draw(0, 1000)) / 500 - 2.997;
}

/* Each frame keeps `memory` of the last one's departure from the mean, which is 8% or so. */
static struct compare_frames play(double mean_ms, double memory)
{
	double drift = draw_normal();

	for (size_t i = 0; i < FRAMES; i++) {
		drift = memory * drift + sqrt(1 - memory * memory) * draw_normal();
		lengths[i] = (float)(mean_ms * (1 + 0.08 * drift));
	}
	return (struct compare_frames){ lengths, FRAMES };
}

static struct estimate p99_ms(struct compare_frames frames)
{
	return compare_percentile_ms(frames, 990);
}

static struct estimate slowest_ms(struct compare_frames frames)
{
	return compare_slowest_ms(frames, 10);
}

static bool is_sure(struct change change)
{
	return change.low > 0 || change.high < 0;
}

static int count_sure(struct estimate (*measure)(struct compare_frames), double memory, double ratio)
{
	int sure = 0;

	for (int i = 0; i < TRIALS; i++) {
		struct estimate first = measure(play(16, memory));

		sure += is_sure(compare_change(first, measure(play(16 * ratio, memory))));
	}
	return sure;
}

TEST(like_runs_differ_about_one_time_in_twenty_however_correlated)
{
	static const double memories[] = { 0, 0.9, 0.99 };

	for (size_t i = 0; i < COUNT_OF(memories); i++) {
		assert_in_range(count_sure(compare_mean_ms, memories[i], 1), 3, TRIALS / 10);
		assert_in_range(count_sure(p99_ms, memories[i], 1), 0, TRIALS / 8);
		assert_in_range(count_sure(slowest_ms, memories[i], 1), 0, TRIALS / 8);
	}
}

TEST(five_percent_is_found_among_correlated_frames)
{
	assert_in_range(count_sure(compare_mean_ms, 0.9, 1.05), TRIALS * 95 / 100, TRIALS);
	assert_in_range(count_sure(p99_ms, 0.5, 1.05), TRIALS * 90 / 100, TRIALS);
}

/* Each run has a level of its own, of which its frames know nothing. */
static struct estimate play_group(double mean_ms)
{
	struct estimate runs[4];

	for (size_t i = 0; i < COUNT_OF(runs); i++)
		runs[i] = compare_mean_ms(play(mean_ms * (1 + 0.01 * draw_normal()), 0));
	return compare_pool(runs, COUNT_OF(runs));
}

TEST(groups_go_by_the_spread_between_their_runs)
{
	int false_alarms = 0, found = 0;

	for (int i = 0; i < TRIALS; i++) {
		struct estimate first = play_group(16);

		false_alarms += is_sure(compare_change(first, play_group(16)));
		found += compare_change(first, play_group(16.8)).low > 0;
	}
	assert_in_range(false_alarms, 3, TRIALS / 10);
	assert_in_range(found, TRIALS * 95 / 100, TRIALS);
}

TEST(three_runs_have_the_textbook_interval)
{
	const struct estimate runs[] = { { 9, 0, 0, 31 }, { 10, 0, 0, 31 }, { 11, 0, 0, 31 } };

	assert_about(compare_pool(runs, COUNT_OF(runs)).above, 4.30265 / sqrt(3));
}

TEST(a_ratio_to_an_exact_figure_has_the_other_ones_interval)
{
	struct change change = compare_change((struct estimate){ 10, 0, 0, 31 }, (struct estimate){ 12, 1, 2, 31 });

	assert_about(change.ratio_low, 1.1);
	assert_about(change.ratio_high, 1.4);
}

TEST(too_few_frames_prove_nothing)
{
	const float fast[] = { 1, 1, 1 }, slow[] = { 9, 9, 9 };

	assert_false(is_sure(compare_change(compare_mean_ms((struct compare_frames){ fast, 3 }),
	                                    compare_mean_ms((struct compare_frames){ slow, 3 }))));
}

TEST(one_stutter_more_is_no_sure_difference_but_forty_are)
{
	static float stutters[FRAMES];
	struct compare_frames frames = play(15, 0);
	struct estimate none = compare_per_minute(frames, stutters);

	stutters[77] = 1;
	assert_false(is_sure(compare_change(none, compare_per_minute(frames, stutters))));
	for (int i = 0; i < 40; i++)
		stutters[draw(0, FRAMES)] = 1;
	assert_true(compare_change(none, compare_per_minute(frames, stutters)).low > 0);
}

TEST(a_rank_has_just_that_many_frames_up_to_it)
{
	play(16, 0.5);
	for (size_t rank = 1; rank <= FRAMES; rank += 129) {
		float ms = rank_select(lengths, FRAMES, rank);
		size_t below = 0, up_to = 0;

		for (size_t i = 0; i < FRAMES; i++) {
			below += lengths[i] < ms;
			up_to += lengths[i] <= ms;
		}
		assert_in_range(rank, below + 1, up_to);
	}
	assert_about(rank_largest_mean((const float[]){ 5, 1, 9, 5, 5 }, 5, 2), 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(like_runs_differ_about_one_time_in_twenty_however_correlated),
		cmocka_unit_test(five_percent_is_found_among_correlated_frames),
		cmocka_unit_test(groups_go_by_the_spread_between_their_runs),
		cmocka_unit_test(three_runs_have_the_textbook_interval),
		cmocka_unit_test(a_ratio_to_an_exact_figure_has_the_other_ones_interval),
		cmocka_unit_test(too_few_frames_prove_nothing),
		cmocka_unit_test(one_stutter_more_is_no_sure_difference_but_forty_are),
		cmocka_unit_test(a_rank_has_just_that_many_frames_up_to_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
