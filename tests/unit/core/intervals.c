#include "base/intervals.h"

#include <stdbool.h>

#include "tests/unit/core/draw.h"

#define SPAN_NS 2000

TEST(overlaps_agree_with_marking_each_nanosecond)
{
	struct intervals set = { 0 };
	bool marked[SPAN_NS] = { false };

	for (int round = 0; round < 400; round++) {
		int64_t start_ns = draw(0, SPAN_NS - 30), end_ns = start_ns + draw(-2, 30);
		int64_t from_ns = draw(0, SPAN_NS), to_ns = draw(from_ns, SPAN_NS), expected_ns = 0;

		intervals_add(&set, start_ns, end_ns);
		for (int64_t at = start_ns; at < end_ns; at++)
			marked[at] = true;
		for (int64_t at = from_ns; at < to_ns; at++)
			expected_ns += marked[at];
		assert_int_equal(intervals_overlap_ns(&set, from_ns, to_ns), expected_ns);
		for (size_t i = 1; i < set.count; i++)
			assert_true(set.at[i - 1].end_ns < set.at[i].start_ns);
	}
}

TEST(forgetting_keeps_what_reaches_past_the_time)
{
	struct intervals set = { 0 };

	intervals_add(&set, 0, 10);
	intervals_add(&set, 20, 30);
	intervals_add(&set, 40, 50);
	intervals_forget_before(&set, 25);
	assert_int_equal(set.count, 2);
	assert_int_equal(intervals_overlap_ns(&set, 25, 100), 15);
	intervals_forget_before(&set, 50);
	assert_int_equal(set.count, 0);
}

/* Stretches of 10 ns every 100, but for one that leaves a gap of 5 ns, from 795 to 800. */
static void fill(struct intervals *set)
{
	for (int64_t i = 0; i < INTERVALS_MAX; i++)
		intervals_add(set, 100 * i, 100 * i + (i == 7 ? 95 : 10));
}

TEST(a_full_set_closes_its_smallest_gap)
{
	struct intervals set = { 0 };

	fill(&set);

	int64_t before_ns = intervals_overlap_ns(&set, 0, INT64_MAX);

	intervals_add(&set, 5050, 5060);
	assert_int_equal(intervals_overlap_ns(&set, 795, 800), 5);
	assert_int_equal(intervals_overlap_ns(&set, 0, INT64_MAX), before_ns + 10 + 5);
}

TEST(a_full_set_closes_no_gap_for_a_stretch_that_needs_no_room)
{
	struct intervals set = { 0 };

	fill(&set);
	intervals_add(&set, 5005, 5020);
	assert_int_equal(intervals_overlap_ns(&set, 795, 800), 0);
	assert_int_equal(intervals_overlap_ns(&set, 5000, 5100), 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(overlaps_agree_with_marking_each_nanosecond),
		cmocka_unit_test(forgetting_keeps_what_reaches_past_the_time),
		cmocka_unit_test(a_full_set_closes_its_smallest_gap),
		cmocka_unit_test(a_full_set_closes_no_gap_for_a_stretch_that_needs_no_room),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
