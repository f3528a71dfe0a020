#include "base/text.h"

#include "base/units.h"
#include "tests/unit/unit.h"

#define assert_writes(expected, add, ...) \
	do { \
		char buffer[64]; \
		struct text text = TEXT_ON(buffer); \
		add(&text, __VA_ARGS__); \
		assert_string_equal(buffer, expected); \
	} while (0)

TEST(text_is_cut_between_characters_and_stays_cut)
{
	char buffer[5];
	struct text text = TEXT_ON(buffer);

	text_format(&text, "ab%s", "\u20AC");
	text_add(&text, "c");
	assert_string_equal(buffer, "ab");
	assert_true(text.cut);

	text = TEXT_ON(buffer);
	text_add(&text, "a\u20AC");
	assert_string_equal(buffer, "a\u20AC");
	assert_false(text.cut);
}

TEST(untrusted_text_loses_controls_and_bad_bytes)
{
	assert_writes("a\uFFFD[2J\uFFFD\u00E9", text_add_plain, "a\033[2J\n\u00E9");
	assert_writes("\uFFFD\uFFFDx", text_add_plain, "\xC0\xAFx");
	assert_writes("\uFFFD\uFFFD\uFFFD", text_add_plain, "\xED\xA0\x80");
	assert_writes("\uFFFD\uFFFD", text_add_plain, "\xE2\x82");
	assert_writes("\uFFFD\U0001F600", text_add_plain, "\xC2\x9B\U0001F600");
}

TEST(figures_read_as_people_write_them)
{
	assert_writes("1,002,003", text_add_count, 1002003);
	assert_writes("1 compile", text_add_counted, 1, "compile");
	assert_writes("12 compiles", text_add_counted, 12, "compile");
	assert_writes("512 B", text_add_size, 512);
	assert_writes("3.5 MiB", text_add_size, 7 << 19);
	assert_writes("120 MiB", text_add_size, 120 << 20);
	assert_writes("0.25 ms", text_add_duration, 250 * NS_PER_US);
	assert_writes("10 ms", text_add_duration, 9990 * NS_PER_US);
	assert_writes("1.0 s", text_add_duration, 999800 * NS_PER_US);
}

TEST(only_whole_decimal_numbers_parse)
{
	static const char *const refused[] = { "", " 1", "1 ", "1,5", "0x10", "nan", "inf", "1e999", "-", "1.2.3" };
	double number = 0;

	assert_true(text_parse_number("-1.5e1", &number));
	for (size_t i = 0; i < COUNT_OF(refused); i++)
		assert_false(text_parse_number(refused[i], &number));
	assert_float_equal(number, -15, 0);
}

TEST(printing_says_whether_all_fitted)
{
	char buffer[6];

	assert_true(TEXT_PRINT(buffer, "%d.%s", 12, "ab"));
	assert_string_equal(buffer, "12.ab");
	assert_false(TEXT_PRINT(buffer, "%s", "abcdé"));
	assert_string_equal(buffer, "abcd");
}

TEST(strings_are_found_in_a_list_whole_or_by_their_start)
{
	static const char *const list[] = { "libc", "wine" };

	assert_true(text_is_one_of("wine", list, 2) && text_starts_with_any("wine64", list, 2));
	assert_false(text_is_one_of("wine64", list, 2) || text_starts_with_any("win", list, 2));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_cut_between_characters_and_stays_cut),
		cmocka_unit_test(untrusted_text_loses_controls_and_bad_bytes),
		cmocka_unit_test(figures_read_as_people_write_them),
		cmocka_unit_test(only_whole_decimal_numbers_parse),
		cmocka_unit_test(printing_says_whether_all_fitted),
		cmocka_unit_test(strings_are_found_in_a_list_whole_or_by_their_start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
