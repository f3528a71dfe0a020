#include "core/totals.h"

#include "tests/unit/core/draw.h"

static void add(struct totals *totals, int64_t paced_ns, int64_t gpu_ns, int64_t waited_ns)
{
	struct judged_frame frame = { .length_ns = MS(100), .gpu_ns = gpu_ns, .paced_ns = paced_ns };

	frame.parts.ns[CAUSE_GPU] = waited_ns;
	totals_add_frame(totals, &frame);
}

static enum bound bound_of(int64_t paced_ns, int64_t gpu_ns, int64_t waited_ns)
{
	struct totals totals = { 0 };

	add(&totals, paced_ns, gpu_ns, waited_ns);
	return totals_bound(&totals);
}

TEST(no_frames_have_no_bound_and_no_gpu_time)
{
	const struct totals totals = { 0 };

	assert_int_equal(totals_bound(&totals), BOUND_UNKNOWN);
	assert_int_equal(totals_gpu_mean_ns(&totals), ABSENT);
}

TEST(pace_begins_at_15_percent_and_beats_a_busy_gpu)
{
	assert_int_equal(bound_of(MS(15), MS(100), 0), BOUND_PACE);
	assert_int_equal(bound_of(MS(15) - 1, MS(100), 0), BOUND_GPU);
}

TEST(with_timestamps_gpu_begins_at_80_percent_busy)
{
	assert_int_equal(bound_of(0, MS(80), 0), BOUND_GPU);
	assert_int_equal(bound_of(0, MS(80) - 1, MS(70)), BOUND_CPU);
}

TEST(without_timestamps_gpu_begins_at_half_the_time_waited)
{
	assert_int_equal(bound_of(0, ABSENT, MS(50)), BOUND_GPU);
	assert_int_equal(bound_of(0, ABSENT, MS(50) - 1), BOUND_CPU);
}

TEST(untimed_frames_do_not_count_as_an_idle_gpu)
{
	struct totals totals = { 0 };

	add(&totals, 0, MS(90), 0);
	add(&totals, 0, ABSENT, 0);
	assert_int_equal(totals_gpu_mean_ns(&totals), MS(90));
	assert_int_equal(totals_bound(&totals), BOUND_GPU);
}

TEST(a_few_timed_frames_do_not_speak_for_the_rest)
{
	struct totals totals = { 0 };

	add(&totals, 0, MS(90), 0);
	for (int i = 0; i < 9; i++)
		add(&totals, 0, ABSENT, 0);
	assert_int_equal(totals_bound(&totals), BOUND_CPU);
}

TEST(adding_totals_equals_adding_their_frames)
{
	static struct totals whole, halves[2];

	for (int i = 0; i < 20; i++) {
		add(&whole, i, i % 3 ? 2 * i : ABSENT, 3 * i);
		add(&halves[i % 2], i, i % 3 ? 2 * i : ABSENT, 3 * i);
	}
	totals_add(&halves[0], &halves[1]);
	assert_memory_equal(&halves[0], &whole, offsetof(struct totals, work));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_frames_have_no_bound_and_no_gpu_time),
		cmocka_unit_test(pace_begins_at_15_percent_and_beats_a_busy_gpu),
		cmocka_unit_test(with_timestamps_gpu_begins_at_80_percent_busy),
		cmocka_unit_test(without_timestamps_gpu_begins_at_half_the_time_waited),
		cmocka_unit_test(untimed_frames_do_not_count_as_an_idle_gpu),
		cmocka_unit_test(a_few_timed_frames_do_not_speak_for_the_rest),
		cmocka_unit_test(adding_totals_equals_adding_their_frames),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
