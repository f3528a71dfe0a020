#include "base/array.h"

#include <malloc.h>
#include <stdlib.h>

#include "tests/unit/unit.h"

TEST(it_grows_seldom_and_keeps_its_items_up_to_its_limit)
{
	ARRAY_OF(size_t) array = { 0 };
	size_t growths = 0;

	for (size_t capacity = 0; ARRAY_HAS_ROOM(array, 1000); capacity = array.capacity) {
		growths += array.capacity != capacity;
		array.at[array.count] = array.count;
		array.count++;
	}
	assert_int_equal(array.count, 1000);
	assert_int_equal(growths, 8);
	ARRAY_DROP(array, 990);
	assert_int_equal(array.count, 10);
	for (size_t i = 0; i < array.count; i++)
		assert_int_equal(array.at[i], 990 + i);
	assert_true(ARRAY_HAS_ROOM(array, 1000));
	free(array.at);
}

/* By default, AddressSanitizer ends the program at an impossible request instead of refusing it. */
__attribute__((visibility("default"))) const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
	return "allocator_may_return_null=1";
}

TEST(a_large_request_is_met_and_an_impossible_one_changes_nothing)
{
	int *items = NULL;
	size_t capacity = 0;

	assert_true(ARRAY_RESERVE(items, capacity, 5000));
	assert_in_range(capacity * sizeof(*items), 5000 * sizeof(*items), malloc_usable_size(items));

	const int *items_before = items;
	size_t capacity_before = capacity;

	assert_false(ARRAY_RESERVE(items, capacity, SIZE_MAX / 2));
	assert_ptr_equal(items, items_before);
	assert_int_equal(capacity, capacity_before);
	free(items);
}

TEST(an_array_with_no_capacity_always_has_room_for_the_next)
{
	size_t *items = NULL;

	for (size_t count = 0; count < 1000; count++) {
		assert_true(ARRAY_EXTEND(items, count));
		assert_true(malloc_usable_size(items) >= (count + 1) * sizeof(*items));
		items[count] = count;
	}
	for (size_t i = 0; i < 1000; i++)
		assert_int_equal(items[i], i);
	free(items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_grows_seldom_and_keeps_its_items_up_to_its_limit),
		cmocka_unit_test(a_large_request_is_met_and_an_impossible_one_changes_nothing),
		cmocka_unit_test(an_array_with_no_capacity_always_has_room_for_the_next),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
