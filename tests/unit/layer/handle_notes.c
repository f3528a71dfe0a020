#include "layer/handle_notes.h"

#include <string.h>

#include "base/macros.h"
#include "tests/unit/crowd.h"

#define HELD 500
#define MANY 500000

static struct handle_notes table;

/* Most drivers' handles are aligned addresses. */
static uint64_t handle(uint64_t index)
{
	return UINT64_C(0x7f3a00000000) + 256 * index;
}

TEST(a_note_is_replaced_by_the_next_and_taken_once)
{
	assert_true(handle_notes_set(&table, handle(1), 10));
	assert_true(handle_notes_set(&table, handle(1), 20));
	assert_int_equal(handle_notes_get(&table, handle(1)), 20);
	assert_int_equal(handle_notes_take(&table, handle(1)), 20);
	assert_int_equal(handle_notes_take(&table, handle(1)), 0);
	assert_int_equal(handle_notes_get(&table, handle(1)), 0);
}

TEST(the_null_handle_has_no_note)
{
	assert_false(handle_notes_set(&table, 0, 10));
	assert_int_equal(handle_notes_get(&table, 0), 0);
}

TEST(a_crowded_table_refuses_notes_and_mixes_none_up)
{
	static bool kept[2 * COUNT_OF(table.notes)];
	static const struct handle_notes empty;

	for (size_t i = 0; i < COUNT_OF(kept); i++) {
		kept[i] = handle_notes_set(&table, handle(i), i + 1);
		assert_true(kept[i] || i >= COUNT_OF(table.notes) / 4);
	}
	/* Take the notes in the order of setting, which leaves holes before the notes that came later. */
	for (size_t i = 0; i < COUNT_OF(kept); i++)
		assert_int_equal(handle_notes_take(&table, handle(i)), kept[i] ? i + 1 : 0);
	assert_memory_equal(&table, &empty, sizeof(table));
}

static void *churn(void *argument)
{
	struct member *member = argument;

	for (uint64_t round = 0; round < 200; round++) {
		uint64_t first = (round * CROWD + member->index) * HELD;
		bool kept[HELD];

		for (uint64_t i = 0; i < HELD; i++)
			kept[i] = handle_notes_set(&table, handle(first + i), first + i + 1);
		member->faults += !memchr(kept, true, sizeof(kept));
		for (uint64_t i = 0; i < HELD; i++)
			member->faults += handle_notes_take(&table, handle(first + i)) != (kept[i] ? first + i + 1 : 0);
	}
	return NULL;
}

TEST(threads_get_their_own_notes_back)
{
	struct member crowd[CROWD];

	crowd_start(crowd, churn);
	assert_int_equal(crowd_join(crowd), 0);
}

TEST(a_small_table_maps_nothing)
{
	for (uint64_t i = 0; i < 2000; i++)
		assert_true(handle_notes_add(&table, handle(i), 1));
	assert_null(table.overflows[0]);
	for (uint64_t i = 0; i < 2000; i++)
		handle_notes_take(&table, handle(i));
}

/* Each of the table's notes is replaced once by that of a new handle, as in a long game. */
static void *hold_many(void *argument)
{
	struct member *member = argument;

	for (uint64_t i = member->index; i < 2 * (uint64_t)MANY; i += CROWD) {
		if (i >= MANY)
			member->faults += handle_notes_take(&table, handle(i - MANY)) != 1;
		member->faults += !handle_notes_add(&table, handle(i), 1);
	}
	return NULL;
}

TEST(threads_grow_a_table_together_and_lose_nothing)
{
	struct member crowd[CROWD];

	_Static_assert(MANY % CROWD == 0, "each thread takes its own notes");
	crowd_start(crowd, hold_many);
	assert_int_equal(crowd_join(crowd), 0);
	assert_int_equal(handle_notes_sum(&table), MANY);
	assert_null(table.overflows[HANDLE_NOTES_OVERFLOWS - 1]);
	handle_notes_finish(&table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_note_is_replaced_by_the_next_and_taken_once),
		cmocka_unit_test(the_null_handle_has_no_note),
		cmocka_unit_test(a_crowded_table_refuses_notes_and_mixes_none_up),
		cmocka_unit_test(threads_get_their_own_notes_back),
		cmocka_unit_test(a_small_table_maps_nothing),
		cmocka_unit_test(threads_grow_a_table_together_and_lose_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
