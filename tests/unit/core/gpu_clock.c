#include "core/gpu/gpu_clock.h"

#include "tests/unit/core/draw.h"

#define BEGIN_NS (1000 * NS_PER_S)

struct counter {
	double period_ns;
	unsigned bits;
	double drift; /* How much faster it runs than its period says. */
};

static const struct counter counters[] = {
	{ 1, 64, 0 }, { 1, 36, 0 }, { 52.0833, 36, 0 }, { 52.0833, 36, 1e-4 }, { 10, 36, -1e-4 },
};

/* Each counter wraps three seconds in. */
static uint64_t ticks_at(const struct counter *counter, int64_t at_ns)
{
	double ticks = (double)(at_ns - BEGIN_NS - 3 * NS_PER_S) * (1 + counter->drift) / counter->period_ns;

	return (uint64_t)llround(ticks) & (UINT64_MAX >> (64 - counter->bits));
}

static struct interval place(struct gpu_clock *clock, const struct counter *counter, int64_t submitted_ns,
                             struct interval ran)
{
	return gpu_clock_place(clock, ticks_at(counter, ran.start_ns), ticks_at(counter, ran.end_ns), submitted_ns,
	                       ran.end_ns + MS(30));
}

/* Five minutes at 50 fps, in which every tenth batch finds the GPU idle. */
static void assert_follows(const struct counter *counter, bool calibrated, int64_t start_error_ns)
{
	struct gpu_clock clock;

	gpu_clock_init(&clock, counter->period_ns, counter->bits);
	for (int frame = 0; frame < 15000; frame++) {
		int64_t submitted_ns = BEGIN_NS + frame * MS(20) - MS(1), length_ns = draw(MS(2), MS(10));
		int64_t start_ns = submitted_ns + (frame % 10 ? draw(0, MS(8)) : 0);

		/* Later than the batch, as results come late. */
		if (calibrated && frame % 50 == 0)
			gpu_clock_calibrate(&clock, ticks_at(counter, start_ns + MS(25)), start_ns + MS(25));

		struct interval placed =
			place(&clock, counter, submitted_ns, (struct interval){ start_ns, start_ns + length_ns });

		assert_within(placed.start_ns, start_ns, start_error_ns);
		assert_within(placed.end_ns - placed.start_ns, length_ns, 2 * NS_PER_US);
	}
}

TEST(a_calibrated_clock_places_batches_through_wraps_and_drift)
{
	for (size_t i = 0; i < COUNT_OF(counters); i++)
		assert_follows(&counters[i], true, counters[i].drift == 0 ? 100 : MS(0.11));
}

TEST(an_uncalibrated_clock_is_kept_true_by_submit_times)
{
	for (size_t i = 0; i < COUNT_OF(counters); i++)
		assert_follows(&counters[i], false, MS(0.1));
}

TEST(an_uncalibrated_clock_recovers_from_a_pause_longer_than_the_counter)
{
	const struct counter *counter = &counters[1];
	struct gpu_clock clock;
	int64_t at_ns = BEGIN_NS;

	gpu_clock_init(&clock, counter->period_ns, counter->bits);
	for (int pause_s = 10; pause_s < 200; pause_s += 10, at_ns += pause_s * NS_PER_S) {
		struct interval placed = place(&clock, counter, at_ns, (struct interval){ at_ns, at_ns + MS(4) });

		assert_int_equal(placed.start_ns, at_ns);
		assert_int_equal(placed.end_ns, at_ns + MS(4));
	}
}

TEST(nonsense_timestamps_stay_between_the_submit_and_now)
{
	struct gpu_clock clock;

	gpu_clock_init(&clock, 83.33, 64);
	for (int i = 0; i < 1000; i++) {
		int64_t submitted_ns = BEGIN_NS + i * MS(10), now_ns = submitted_ns + MS(25);
		struct interval placed = gpu_clock_place(&clock, (uint64_t)draw(0, INT64_MAX) * 2,
		                                         (uint64_t)draw(0, INT64_MAX) * 2, submitted_ns, now_ns);

		assert_in_range(placed.start_ns, submitted_ns, now_ns);
		assert_in_range(placed.end_ns, placed.start_ns, now_ns);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_calibrated_clock_places_batches_through_wraps_and_drift),
		cmocka_unit_test(an_uncalibrated_clock_is_kept_true_by_submit_times),
		cmocka_unit_test(an_uncalibrated_clock_recovers_from_a_pause_longer_than_the_counter),
		cmocka_unit_test(nonsense_timestamps_stay_between_the_submit_and_now),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
