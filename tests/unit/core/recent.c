#include "core/stats/recent.h"

#include "tests/unit/core/draw.h"

struct play {
	struct recent recent;
	int64_t t_ns;
	struct live_view view;
};

static void add_frame(struct play *play, const struct judged_frame *frame)
{
	play->t_ns += frame->length_ns;
	recent_add(&play->recent, frame, true);
	recent_view(&play->recent, play->t_ns, &play->view);
}

static void add(struct play *play, int frames, double ms)
{
	while (frames-- > 0)
		add_frame(play, &(struct judged_frame){ .length_ns = MS(ms), .gpu_ns = ABSENT });
}

static void add_slow(struct play *play, double ms)
{
	const struct slow_frame slow = { .t_ns = play->t_ns + MS(ms), .length_ns = MS(ms), .cause = CAUSE_FILE };

	add_frame(play, &(struct judged_frame){ .length_ns = MS(ms), .gpu_ns = ABSENT, .slow = &slow });
}

static void assert_slow_ms(const struct play *play, const int newest_first[LIVE_SLOW_MAX])
{
	assert_int_equal(play->view.slow_count, LIVE_SLOW_MAX);
	for (size_t i = 0; i < LIVE_SLOW_MAX; i++)
		assert_int_equal(play->view.slow[i].length_ns, MS(newest_first[i]));
}

TEST(before_the_first_frame_there_are_no_figures)
{
	struct play play = { 0 };

	recent_view(&play.recent, 0, &play.view);
	assert_true(isnan(play.view.fps) && isnan(play.view.cpu_ms) && isnan(play.view.gpu_ms));
	assert_int_equal(play.view.bound, BOUND_UNKNOWN);
	assert_int_equal(play.view.column_count + play.view.slow_count, 0);
}

TEST(figures_follow_within_a_second_and_the_bound_within_three)
{
	struct play play = { 0 };
	struct judged_frame paced = { .length_ns = MS(20), .gpu_ns = MS(6), .paced_ns = MS(9) };

	paced.parts.ns[CAUSE_GPU] = MS(4);
	paced.work.marks[WORK_SUBMITS].count = 3;
	paced.display = (struct display_totals){ .shown = 1, .unshown = 3, .sum_ns = MS(12) };
	for (int i = 0; i < 200; i++)
		add_frame(&play, &paced);
	assert_about(play.view.fps, 50);
	assert_about(play.view.cpu_ms, 7);
	assert_about(play.view.gpu_ms, 6);
	assert_about(play.view.submits, 3);
	assert_about(play.view.display_ms, 12);
	assert_about(play.view.unshown_share, 0.75);
	assert_int_equal(play.view.bound, BOUND_PACE);
	add(&play, 100, 10);
	assert_about(play.view.fps, 100);
	assert_true(isnan(play.view.gpu_ms));
	add(&play, 200, 10);
	assert_int_equal(play.view.bound, BOUND_CPU);
	assert_true(isnan(play.view.display_ms) && isnan(play.view.unshown_share));
}

TEST(the_graph_holds_the_last_frames_oldest_first)
{
	struct play play = { 0 };

	for (int i = 0; i < LIVE_COLUMNS + 30; i++)
		add(&play, 1, 16 + i);
	assert_int_equal(play.view.column_count, LIVE_COLUMNS);
	for (int i = 0; i < LIVE_COLUMNS; i++)
		assert_about(play.view.columns[i].ms, 46 + i);
}

TEST(a_column_of_fast_frames_shows_its_longest)
{
	struct play play = { 0 };

	add(&play, 2, 1);
	add_slow(&play, 8);
	add(&play, 2, 1);
	assert_int_equal(play.view.column_count, 1);
	assert_about(play.view.columns[0].ms, 8);
	assert_about(play.view.columns[0].spread_ms, 7);
	assert_true(play.view.columns[0].slow);
	assert_int_equal(play.view.columns[0].cause, CAUSE_FILE);
}

TEST(slow_frames_come_newest_first_with_their_age)
{
	struct play play = { 0 };

	for (int ms = 30; ms < 36; ms++)
		add_slow(&play, ms);
	add(&play, 10, 10);
	assert_slow_ms(&play, (const int[]){ 35, 34, 33, 32 });
	assert_int_equal(play.view.slow[0].age_ns, MS(100));
	assert_int_equal(play.view.slow[1].age_ns, MS(135));
}

TEST(small_stutters_push_a_big_one_out_only_after_four_seconds)
{
	struct play play = { 0 };

	add_slow(&play, 500);
	for (int ms = 20; ms < 30; ms++)
		add_slow(&play, ms);
	assert_slow_ms(&play, (const int[]){ 29, 28, 27, 500 });
	assert_int_equal(play.view.slow[3].age_ns, MS(245));
	add(&play, 400, 10);
	add_slow(&play, 30);
	assert_slow_ms(&play, (const int[]){ 30, 29, 28, 27 });
}

TEST(the_stutter_that_will_be_the_longest_next_stays_too)
{
	struct play play = { 0 };

	add_slow(&play, 500);
	add(&play, 200, 10);
	add_slow(&play, 200);
	for (int ms = 29; ms >= 20; ms--)
		add_slow(&play, ms);
	assert_slow_ms(&play, (const int[]){ 20, 29, 200, 500 });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(before_the_first_frame_there_are_no_figures),
		cmocka_unit_test(figures_follow_within_a_second_and_the_bound_within_three),
		cmocka_unit_test(the_graph_holds_the_last_frames_oldest_first),
		cmocka_unit_test(a_column_of_fast_frames_shows_its_longest),
		cmocka_unit_test(slow_frames_come_newest_first_with_their_age),
		cmocka_unit_test(small_stutters_push_a_big_one_out_only_after_four_seconds),
		cmocka_unit_test(the_stutter_that_will_be_the_longest_next_stays_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
