#include <dlfcn.h>
#include <string.h>

#include "base/log.h"
#include "tests/unit/unit.h"
#include "tests/unit/unwind/shot.h"

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *dlopen(const char *file, int mode)
{
	(void)file;
	(void)mode;
	return NULL;
}

TEST(without_libdw_a_stack_is_its_innermost_function_and_one_line_says_why)
{
	struct log_line line;

	shot_take();
	assert_string_equal(shot_unwind()->name, "shot_take");
	assert_int_equal(shot_unwind()->caller, 0);
	assert_true(log_take(&line));
	assert_non_null(strstr(line.text, "libdw.so.1"));
	assert_false(log_take(&line));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_libdw_a_stack_is_its_innermost_function_and_one_line_says_why),
	};

	return cmocka_run_group_tests(tests, shot_set_up, shot_tear_down);
}
