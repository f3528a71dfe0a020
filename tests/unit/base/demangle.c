#include "base/demangle.h"

#include "tests/unit/unit.h"

static const char *name_of(const char *symbol)
{
	static char name[128];
	struct text text = TEXT_ON(name);

	demangle_add(&text, symbol);
	return name;
}

TEST(cxx_loses_its_parameters_and_return_type)
{
	assert_string_equal(name_of("_ZN5World4stepEfi"), "World::step");
	assert_string_equal(name_of("_Z4growIiEvT_"), "grow<int>");
}

TEST(rust_loses_its_hash)
{
	assert_string_equal(name_of("_ZN4game5world4step17h0f3a9c41d27be685E.llvm.4417"), "game::world::step");
	assert_string_equal(name_of("_RNvNtCs1234_4game5world4step"), "game::world::step");
}

TEST(rust_names_may_hold_every_class_of_character)
{
	assert_string_equal(name_of("_RNCNvCs09azAZ_4game7AZ_az090"), "game::AZ_az09::{closure#0}");
	assert_string_equal(name_of("_RNvC4gameu8gdel_5qa"), "game::gödel");
	assert_string_equal(name_of("_RNvC4game3a-b"), "_RNvC4game3a-b");
}

TEST(parts_and_copies_have_their_function_s_name)
{
	assert_string_equal(name_of("mix.constprop.0.isra.0"), "mix");
	assert_string_equal(name_of("_ZN5World4stepEfi.cold"), "World::step");
	assert_string_equal(name_of("memcpy@@GLIBC_2.14"), "memcpy");
	assert_string_equal(name_of("main.partition"), "main.partition");
}

TEST(a_name_that_is_not_understood_stays_as_plain_text)
{
	assert_string_equal(name_of("_ZN5Wor"), "_ZN5Wor");
	assert_string_equal(name_of("a\033b"), "a\uFFFDb");
	assert_string_equal(name_of(""), "");
}

TEST(a_name_that_doubles_at_each_level_is_cut_and_not_spelt_out)
{
	static const char start[] = "f<p<int, int>, p<p<int, int>, p<int, int> >, p<p<p<";
	char symbol[512];
	struct text text = TEXT_ON(symbol);

	text_add(&text, "_Z1fI1pIiiE");
	for (const char *level = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *level; level++)
		text_format(&text, "S0_IS%c_S%c_E", *level, *level);
	text_add(&text, "Evv");
	assert_memory_equal(name_of(symbol), start, sizeof(start) - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cxx_loses_its_parameters_and_return_type),
		cmocka_unit_test(rust_loses_its_hash),
		cmocka_unit_test(rust_names_may_hold_every_class_of_character),
		cmocka_unit_test(parts_and_copies_have_their_function_s_name),
		cmocka_unit_test(a_name_that_is_not_understood_stays_as_plain_text),
		cmocka_unit_test(a_name_that_doubles_at_each_level_is_cut_and_not_spelt_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
