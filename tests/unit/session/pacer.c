#include "session/intake/pacer.h"

#include <stdlib.h>

#include "tests/unit/core/draw.h"

#define FRAMES 5000
#define TOLERANCE_NS MS(0.2)

struct play {
	struct pacer pacer;
	int64_t interval_ns, now_ns, spun_ns;
};

static struct play begin(double fps)
{
	struct play play = { .interval_ns = MS(1000 / fps), .now_ns = NS_PER_S };

	pacer_learn(&play.pacer, play.interval_ns, &(struct pacer_wait){ NS_PER_S, NS_PER_S, NS_PER_S });
	return play;
}

/* Returns the time from the last release to this one. */
static int64_t frame(struct play *play, int64_t work_ns, int64_t overslept_ns)
{
	struct pacer_plan plan = pacer_plan(&play->pacer, play->interval_ns);
	struct pacer_wait wait = { .arrived_ns = play->now_ns + work_ns };
	int64_t before_ns = play->now_ns;

	wait.woke_ns = wait.arrived_ns < plan.wake_ns ? plan.wake_ns + overslept_ns : wait.arrived_ns;
	play->now_ns = wait.released_ns = MAX(wait.woke_ns, plan.due_ns);
	play->spun_ns += wait.released_ns - wait.woke_ns;
	pacer_learn(&play->pacer, play->interval_ns, &wait);
	return play->now_ns - before_ns;
}

static const double rates[] = { 30, 60, 144, 240, 500 };

TEST(the_first_present_goes_at_once)
{
	assert_true(pacer_plan(&(struct pacer){ 0 }, NS_PER_S).due_ns <= 0);
}

TEST(the_margin_hides_wake_ups_that_are_late_by_more_than_the_tolerance)
{
	for (size_t rate = 0; rate < COUNT_OF(rates); rate++) {
		struct play play = begin(rates[rate]);
		int missed = 0;

		for (int i = 0; i < FRAMES; i++) {
			int64_t length_ns = frame(&play, draw(0, play.interval_ns / 2), draw(MS(0.15), MS(0.4)));

			missed += llabs(length_ns - play.interval_ns) > TOLERANCE_NS;
		}
		assert_in_range(missed, 0, FRAMES / 200);
	}
}

TEST(the_spin_keeps_to_its_share_whatever_the_wake_ups_and_the_work)
{
	for (size_t rate = 0; rate < COUNT_OF(rates); rate++) {
		struct play play = begin(rates[rate]);

		for (int i = 0; i < FRAMES; i++)
			frame(&play, draw(0, play.interval_ns), i % 4 ? 0 : MS(1));
		assert_in_range(play.spun_ns, 1, (play.now_ns - NS_PER_S) * PACER_SPIN_PER_MILLE / 1000);
	}
}

TEST(prompt_wake_ups_bring_the_spin_down_again)
{
	struct play play = begin(30);

	for (int i = 0; i < FRAMES; i++)
		frame(&play, 0, i < 100 ? MS(0.8) : MS(0.02));
	assert_in_range(play.pacer.margin_ns, MS(0.019), MS(0.021));
}

TEST(late_wake_ups_are_made_up_in_small_steps_and_the_rate_does_not_drift)
{
	for (size_t rate = 0; rate < COUNT_OF(rates); rate++) {
		struct play play = begin(rates[rate]);

		for (int i = 0; i < FRAMES; i++)
			assert_true(frame(&play, MS(0.5), i % 100 ? MS(0.01) : MS(3)) >= play.interval_ns - PACER_CATCH_UP_NS);
		assert_within(play.now_ns - NS_PER_S, FRAMES * play.interval_ns, MS(0.02));
	}
}

TEST(a_slow_frame_goes_at_once_and_is_not_made_up)
{
	static const double slow_ms[] = { 10.1, 15, 19.9, 200 };
	struct play play = begin(100);

	for (size_t i = 0; i < COUNT_OF(slow_ms); i++) {
		assert_int_equal(frame(&play, MS(slow_ms[i]), 0), MS(slow_ms[i]));
		assert_int_equal(frame(&play, MS(1), 0), MS(10));
	}
}

TEST(a_new_limit_holds_from_the_next_frame)
{
	struct play play = begin(30);

	frame(&play, MS(1), 0);
	play.interval_ns = MS(5);
	assert_int_equal(frame(&play, MS(1), 0), MS(5));
	play.interval_ns = MS(50);
	assert_int_equal(frame(&play, MS(1), 0), MS(50));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_present_goes_at_once),
		cmocka_unit_test(the_margin_hides_wake_ups_that_are_late_by_more_than_the_tolerance),
		cmocka_unit_test(the_spin_keeps_to_its_share_whatever_the_wake_ups_and_the_work),
		cmocka_unit_test(prompt_wake_ups_bring_the_spin_down_again),
		cmocka_unit_test(late_wake_ups_are_made_up_in_small_steps_and_the_rate_does_not_drift),
		cmocka_unit_test(a_slow_frame_goes_at_once_and_is_not_made_up),
		cmocka_unit_test(a_new_limit_holds_from_the_next_frame),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
