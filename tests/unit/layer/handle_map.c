#include "layer/handle_map.h"

#include "tests/unit/crowd.h"

#define ROUNDS 100000

static struct handle_map map;

static void count_visit(void *visits)
{
	++*(int *)visits;
}

TEST(a_value_is_found_until_it_is_removed)
{
	const uint64_t wide = UINT64_C(1) << 40 | 5;
	int values[2] = { 0 };

	assert_true(handle_map_add(&map, 5, &values[0]));
	assert_true(handle_map_add(&map, wide, &values[1]));
	assert_ptr_equal(handle_map_find(&map, 5), &values[0]);
	assert_ptr_equal(handle_map_remove(&map, 5), &values[0]);
	assert_null(handle_map_find(&map, 5));
	assert_null(handle_map_remove(&map, 5));
	assert_null(handle_map_remove(&map, 0));
	assert_ptr_equal(handle_map_find(&map, wide), &values[1]);
	handle_map_finish(&map, count_visit);
}

TEST(walking_and_finishing_each_visit_what_is_left_once)
{
	int visits[5] = { 0 };
	struct handle_node *cursor = NULL;

	for (size_t i = 0; i < 5; i++)
		assert_true(handle_map_add(&map, i + 1, &visits[i]));
	handle_map_remove(&map, 2);
	handle_map_remove(&map, 5);
	for (void *value; (value = handle_map_next(&map, &cursor));)
		count_visit(value);
	handle_map_finish(&map, count_visit);
	assert_memory_equal(visits, ((const int[]){ 2, 0, 2, 2, 0 }), sizeof(visits));
	assert_null(handle_map_find(&map, 1));
}

static void *churn(void *argument)
{
	struct member *member = argument;

	for (uint64_t round = 1; round <= ROUNDS; round++) {
		uint64_t key = round * CROWD + member->index;

		member->faults += !handle_map_add(&map, key, member);
		member->faults += handle_map_find(&map, key) != member;
		member->faults += !handle_map_find(&map, 1);
		member->faults += handle_map_remove(&map, key) != member;
	}
	return NULL;
}

TEST(threads_keep_their_own_values_and_use_nodes_again)
{
	struct member crowd[CROWD];
	int lasting = 0, nodes = 0;

	assert_true(handle_map_add(&map, 1, &lasting));
	crowd_start(crowd, churn);
	assert_int_equal(crowd_join(crowd), 0);
	for (const struct handle_node *node = map.first; node; node = node->next)
		nodes++;
	assert_in_range(nodes, 2, 100);
	handle_map_finish(&map, count_visit);
	assert_int_equal(lasting, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_is_found_until_it_is_removed),
		cmocka_unit_test(walking_and_finishing_each_visit_what_is_left_once),
		cmocka_unit_test(threads_keep_their_own_values_and_use_nodes_again),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
