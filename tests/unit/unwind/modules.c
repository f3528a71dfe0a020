#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/unit/unit.h"
#include "tests/unit/unwind/shot.h"

static char folder[] = "/tmp/culprit-unwind-XXXXXX";
static const char *const plugin = "./plugin.so";

/* Overwrites the target in place if it exists. */
static void install(const char *variant)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/libframed_%s.so", LIBRARIES, variant);

	int from = open(path, O_RDONLY), to = open(plugin, O_WRONLY | O_CREAT | O_TRUNC, 0700);

	assert_true(sendfile(to, from, NULL, 1 << 24) > 0);
	close(from);
	close(to);
}

static void *load(const char *variant)
{
	install(variant);

	void *library = dlopen(plugin, RTLD_NOW);

	assert_non_null(library);
	return library;
}

/* The first sample in code that has replaced other code is not trusted. */
KEPT static void sample_in(void *library)
{
	void (*call)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(library, "framed_call");

	call(shot_take);
	shot_unwind();
	call(shot_take);
	AFTER_CALL();
}

static const struct code_module *plugin_module(void)
{
	return &shot_table.modules[shot_table.nodes[shot_unwind()->caller].module];
}

static void check_succession(const char *first, const char *second)
{
	void *library = load(first);

	sample_in(library);
	assert_true(shot_begins("first_inner framed_call sample_in "));

	const struct code_module *before = plugin_module();

	dlclose(library);
	library = load(second);
	sample_in(library);
	assert_true(shot_begins("second_inner framed_call sample_in "));
	assert_ptr_not_equal(plugin_module(), before);
	dlclose(library);
}

TEST(a_library_is_told_from_the_one_that_was_in_its_place)
{
	check_succession("first", "second");
}

TEST(so_is_one_with_no_build_id)
{
	check_succession("no_id", "second");
}

TEST(a_sample_is_not_blamed_on_a_library_that_came_later)
{
	void *library = load("first");

	sample_in(library);

	int64_t unloaded_ns = clock_now_ns();

	dlclose(library);
	library = load("second");
	shot.sample.at_ns = unloaded_ns;
	assert_string_equal(shot_names(), "");
	dlclose(library);
	shot.sample.at_ns = clock_now_ns();
	assert_string_equal(shot_names(), "");
}

TEST(a_library_loaded_again_is_the_same_module)
{
	void *library = load("first");

	sample_in(library);

	const struct code_module *before = plugin_module();

	assert_int_equal(before->build_id_bytes, 20);
	assert_true(before->file_bytes > 0 && before->modified_ns > 0);
	dlclose(library);
	shot.sample.at_ns = clock_now_ns();
	shot_unwind();
	library = dlopen(plugin, RTLD_NOW);
	sample_in(library);
	assert_ptr_equal(plugin_module(), before);
	dlclose(library);
}

TEST(stripped_code_is_named_for_the_start_of_its_function)
{
	void *library = load("stripped");
	char name[64];

	sample_in(library);

	const struct stack_node *node = &shot_table.nodes[shot_unwind()->caller];

	assert_true(node->function < node->address);
	snprintf(name, sizeof(name), "plugin.so+0x%x framed_call sample_in ", (unsigned)node->function);
	assert_true(shot_begins(name));
	dlclose(library);
}

TEST(a_library_replaced_on_disk_unwinds_but_takes_no_names_from_its_successor)
{
	void *library = load("first");

	unlink(plugin);
	install("second");
	sample_in(library);
	assert_true(shot_begins("plugin.so+0x"));
	assert_true(shot_reaches_start());
	assert_string_equal(strrchr(plugin_module()->path, '/'), "/plugin.so");
	dlclose(library);
}

/* This test must come last: the truncated library can never be touched again. */
TEST(a_library_cut_short_on_disk_raises_no_signal)
{
	sample_in(load("first"));
	assert_int_equal(truncate(plugin, 0), 0);
	shot.sample.at_ns = clock_now_ns();
	assert_string_equal(shot_names(), "");
}

static int remove_plugin(void **state)
{
	(void)state;
	return unlink(plugin);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_library_is_told_from_the_one_that_was_in_its_place, remove_plugin),
		cmocka_unit_test_teardown(so_is_one_with_no_build_id, remove_plugin),
		cmocka_unit_test_teardown(a_sample_is_not_blamed_on_a_library_that_came_later, remove_plugin),
		cmocka_unit_test_teardown(a_library_loaded_again_is_the_same_module, remove_plugin),
		cmocka_unit_test_teardown(stripped_code_is_named_for_the_start_of_its_function, remove_plugin),
		cmocka_unit_test_teardown(a_library_replaced_on_disk_unwinds_but_takes_no_names_from_its_successor,
		                          remove_plugin),
		cmocka_unit_test_teardown(a_library_cut_short_on_disk_raises_no_signal, remove_plugin),
	};

	if (!mkdtemp(folder) || chdir(folder) != 0)
		return 1;

	int failed = cmocka_run_group_tests(tests, shot_set_up, shot_tear_down);

	rmdir(folder);
	fflush(NULL);
	/* An ordinary exit would run the destructors of the library that was cut. */
	_exit(failed);
}
