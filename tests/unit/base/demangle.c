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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cxx_loses_its_parameters_and_return_type),
		cmocka_unit_test(rust_loses_its_hash),
		cmocka_unit_test(parts_and_copies_have_their_function_s_name),
		cmocka_unit_test(a_name_that_is_not_understood_stays_as_plain_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
