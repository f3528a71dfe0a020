#include "tests/unit/core/zoned_game.h"

TEST(idle_time_is_starved_or_queued_over_all_queues)
{
	begin(false);
	for (int frame = 0; frame < 100; frame++) {
		open_batch(0, 1, 3);
		step(2, STEP_PLAIN, NULL);
		submit();
		open_batch(1, 2, 4);
		step(2, STEP_PLAIN, NULL);
		submit();
		open_batch(0, 6.25, 6.25);
		step(1, STEP_PLAIN, NULL);
		submit();
		present();
	}

	struct gpu_idle idle = finish(false).idle;

	assert_int_equal(idle.frames, 100);
	assert_int_equal(idle.queued_ns, MS(200));
	assert_int_equal(idle.starved_ns, MS(400));
	assert_int_equal(idle.gaps, 101);
	assert_int_equal(idle.longest_ns, MS(5.75));
	assert_int_equal(idle.delay_ns, MS(400));
	assert_int_equal(idle.batches, 300);
}

TEST(idle_time_needs_a_calibrated_clock)
{
	begin(false);
	open_batch(0, 1, 3);
	step(2, STEP_PLAIN, NULL);
	game.batch.calibrated = false;
	submit();
	present();
	assert_int_equal(finish(false).idle.frames, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(idle_time_is_starved_or_queued_over_all_queues),
		cmocka_unit_test(idle_time_needs_a_calibrated_clock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
