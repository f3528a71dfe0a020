#include "core/stats/leak_tracker.h"

#include <stdio.h>

#include "base/units.h"
#include "tests/unit/unit.h"

#define MIB (INT64_C(1) << 20)

static struct leak_tracker tracker;
static struct resource_counts counts;
static struct resource_ranking ranking;

static void begin(void)
{
	tracker = (struct leak_tracker){ 0 };
	counts = (struct resource_counts){ 0 };
}

static bool take(void)
{
	counts.t_ns += 10 * NS_PER_S;

	bool grew = leak_tracker_take(&tracker, &counts, &ranking);

	counts.count = 0;
	return grew;
}

static bool take_sockets(int64_t count)
{
	resource_counts_add(&counts, "sockets", false, count);
	return take();
}

TEST(a_leak_is_named_soon_and_then_ever_more_rarely)
{
	int named = 0, last_at = 0, last_gap = 0;
	int64_t last_value = 120;

	begin();
	for (int i = 0; i < 1000; i++) {
		if (!take_sockets(100 + 20 * i))
			continue;
		assert_string_equal(ranking.grown[0].name, "sockets");
		assert_int_equal(ranking.grown[0].from, last_value);
		assert_int_equal(ranking.grown[0].to, 100 + 20 * i);
		assert_true(named++ ? i - last_at >= last_gap : i <= 3);
		last_value = ranking.grown[0].to;
		last_gap = i - last_at;
		last_at = i;
	}
	assert_in_range(named, 7, 10);
}

TEST(start_up_jitter_and_spikes_are_not_named)
{
	begin();
	assert_false(take_sockets(3));
	assert_false(leak_tracker_rank(&tracker, &ranking));
	for (int i = 0; i < 100; i++) {
		resource_counts_add(&counts, "anonymous RAM", true, (4000 + i % 7 * 20) * MIB);
		assert_false(take_sockets(i % 10 == 5 ? 5000 : 500 + i % 3));
	}
}

TEST(a_sawtooth_is_named_only_on_its_first_climb)
{
	begin();
	for (int i = 0; i < 200; i++)
		assert_false(take_sockets(100 + i % 10 * 50) && i >= 10);
}

TEST(the_ranking_weighs_counts_against_bytes_and_leaves_out_the_rest)
{
	begin();
	for (int64_t grown = -1; grown <= 1; grown++) {
		resource_counts_add(&counts, "a little RAM", true, (100 + 5 * grown) * MIB);
		resource_counts_add(&counts, "much RAM", true, (3000 + 900 * grown) * MIB);
		resource_counts_add(&counts, "steady", false, 70);
		resource_counts_add(&counts, "shrinking", false, 500 - 100 * grown);
		take_sockets(683 + 412 * grown);
	}
	assert_true(leak_tracker_rank(&tracker, &ranking));
	assert_int_equal(ranking.since_t_ns, 20 * NS_PER_S);
	assert_int_equal(ranking.count, 3);
	assert_string_equal(ranking.grown[0].name, "much RAM");
	assert_string_equal(ranking.grown[1].name, "sockets");
	assert_int_equal(ranking.grown[1].from, 683);
	assert_int_equal(ranking.grown[1].to, 1095);
}

TEST(of_too_many_items_the_largest_come_first_and_the_others_later)
{
	begin();
	for (int round = 0; round < 5; round++) {
		for (int i = 0; i < RESOURCE_COUNTS_MAX + 10; i++) {
			char name[16];

			snprintf(name, sizeof(name), "%d", i);
			resource_counts_add(&counts, name, false, round < 2 ? 0 : 100 + i);
		}
		assert_int_equal(take(), round >= 3);
	}
	assert_int_equal(ranking.count, RESOURCES_GROWN_MAX);
	assert_int_equal(ranking.grown[0].to, 100 + RESOURCE_COUNTS_MAX - 1 - RESOURCES_GROWN_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_leak_is_named_soon_and_then_ever_more_rarely),
		cmocka_unit_test(start_up_jitter_and_spikes_are_not_named),
		cmocka_unit_test(a_sawtooth_is_named_only_on_its_first_climb),
		cmocka_unit_test(the_ranking_weighs_counts_against_bytes_and_leaves_out_the_rest),
		cmocka_unit_test(of_too_many_items_the_largest_come_first_and_the_others_later),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
