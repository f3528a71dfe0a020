#include "core/frames/usual.h"

#include "tests/unit/core/draw.h"

#define PLAY(usual, seconds, ...) \
	play(usual, seconds, (const double[]){ __VA_ARGS__ }, COUNT_OF(((const double[]){ __VA_ARGS__ })))

static bool is_slow(struct usual *usual, int64_t length_ns)
{
	usual_add(usual, length_ns);
	return length_ns >= usual_slow_from_ns(usual->usual_ns);
}

/* Repeats a cycle of frames, each up to a tenth off, and returns how many were slow. */
static size_t play(struct usual *usual, double seconds, const double *cycle_ms, size_t count)
{
	size_t slow = 0;

	for (int64_t left_ns = MS(1000 * seconds); left_ns > 0;) {
		for (size_t i = 0; i < count; i++) {
			int64_t length_ns = draw(MS(0.9 * cycle_ms[i]), MS(1.1 * cycle_ms[i]));

			slow += is_slow(usual, length_ns);
			left_ns -= length_ns;
		}
	}
	return slow;
}

TEST(slow_is_half_again_or_six_ms_more)
{
	assert_int_equal(usual_slow_from_ns(MS(4)), MS(10));
	assert_int_equal(usual_slow_from_ns(MS(12)), MS(18));
	assert_int_equal(usual_slow_from_ns(MS(40)), MS(60));
}

TEST(usual_is_the_median_and_not_the_mean)
{
	struct usual usual = { 0 };

	PLAY(&usual, 3, 10, 90, 14, 20, 7);
	assert_within(usual.usual_ns, MS(14), MS(1));
}

TEST(a_frame_generator_is_no_stream_of_stutters_but_a_stall_in_it_is_one)
{
	static const double burst_ms[] = { 1, 1, 1, 17 };

	for (size_t count = 2; count <= COUNT_OF(burst_ms); count++) {
		const double *cycle_ms = burst_ms + COUNT_OF(burst_ms) - count;
		struct usual usual = { 0 };

		play(&usual, 0.5, cycle_ms, count);
		for (int stall = 0; stall < 40; stall++) {
			assert_int_equal(play(&usual, 0.05 * (double)draw(1, 40), cycle_ms, count), 0);
			for (size_t i = 0; i + 1 < count; i++)
				assert_false(is_slow(&usual, MS(1)));
			assert_true(is_slow(&usual, draw(MS(30), MS(300))));
		}
	}
}

TEST(a_stall_every_tenth_frame_stays_a_stutter)
{
	static const double ordinary_ms[] = { 1, 3, 8, 16.7 };

	for (size_t i = 0; i < COUNT_OF(ordinary_ms); i++) {
		struct usual usual = { 0 };

		for (int frame = 1; frame <= 3000; frame++) {
			int64_t length_ns = MS(frame % 10 ? ordinary_ms[i] : 40) + draw(0, MS(0.5));

			assert_int_equal(is_slow(&usual, length_ns), frame % 10 == 0);
		}
	}
}

TEST(frequent_stalls_among_tiny_frames_are_no_generators_beat)
{
	static const struct {
		int every;
		double ms;
	} stalls[] = { { 2, 40 }, { 3, 40 }, { 4, 40 }, { 5, 40 }, { 5, 15 }, { 6, 15 }, { 3, 200 } };

	for (size_t i = 0; i < COUNT_OF(stalls); i++) {
		struct usual usual = { 0 };

		PLAY(&usual, 0.1, 2);
		for (int frame = 1; frame <= 1000; frame++) {
			bool stalls_now = frame % stalls[i].every == 0;

			assert_int_equal(is_slow(&usual, MS(stalls_now ? stalls[i].ms : 2) + draw(0, MS(0.5))), stalls_now);
		}
	}
}

TEST(a_lasting_change_either_way_is_usual_within_seconds)
{
	static const double steps_ms[] = { 16.7, 33.3, 7, 100, 0.2, 50, 250, 16.7 };
	struct usual usual = { 0 };

	for (size_t i = 0; i < COUNT_OF(steps_ms); i++) {
		PLAY(&usual, 2.5, steps_ms[i]);
		assert_within(usual.usual_ns, MS(steps_ms[i]), MS(0.1 * steps_ms[i]));
		assert_int_equal(PLAY(&usual, 3, steps_ms[i]), 0);
	}
}

TEST(turning_a_frame_generator_off_lowers_the_usual)
{
	struct usual usual = { 0 };

	PLAY(&usual, 3, 1, 17);
	PLAY(&usual, 2.5, 6);
	assert_true(is_slow(&usual, MS(17)));
}

TEST(a_long_stall_does_not_become_usual)
{
	struct usual usual = { 0 };

	PLAY(&usual, 3, 16);
	for (int stall = 0; stall < 3; stall++) {
		assert_true(is_slow(&usual, MS(5000)));
		assert_within(usual.usual_ns, MS(16), MS(1));
	}
	assert_true(is_slow(&usual, MS(30)));
}

TEST(a_change_of_limit_makes_no_slow_frames_and_hides_no_stall_for_long)
{
	struct usual usual = { 0 };

	PLAY(&usual, 3, 4);
	usual_set_limit(&usual, MS(33));
	assert_int_equal(PLAY(&usual, 3, 33), 0);
	usual_set_limit(&usual, 0);
	/* The first frames only fill the GPU's queue. */
	assert_int_equal(PLAY(&usual, 0.001, 1, 1, 1) + PLAY(&usual, 0.45, 10), 0);
	assert_true(is_slow(&usual, MS(20)));
}

TEST(short_stalls_that_begin_among_tiny_frames_are_no_beat_either)
{
	struct usual usual = { 0 };

	PLAY(&usual, 1, 1.5);
	for (int frame = 1; frame <= 400; frame++)
		assert_int_equal(is_slow(&usual, MS(frame % 4 ? 1.5 : 20)), frame % 4 == 0);
	assert_true(is_slow(&usual, MS(1000)));
	PLAY(&usual, 0.5, 1, 17);
	assert_int_equal(PLAY(&usual, 3, 1, 17), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slow_is_half_again_or_six_ms_more),
		cmocka_unit_test(usual_is_the_median_and_not_the_mean),
		cmocka_unit_test(a_frame_generator_is_no_stream_of_stutters_but_a_stall_in_it_is_one),
		cmocka_unit_test(a_stall_every_tenth_frame_stays_a_stutter),
		cmocka_unit_test(frequent_stalls_among_tiny_frames_are_no_generators_beat),
		cmocka_unit_test(a_lasting_change_either_way_is_usual_within_seconds),
		cmocka_unit_test(turning_a_frame_generator_off_lowers_the_usual),
		cmocka_unit_test(a_long_stall_does_not_become_usual),
		cmocka_unit_test(a_change_of_limit_makes_no_slow_frames_and_hides_no_stall_for_long),
		cmocka_unit_test(short_stalls_that_begin_among_tiny_frames_are_no_beat_either),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
