#include "fonts/font.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "fonts/builtin.h"
#include "fonts/face.h"
#include "tests/unit/unit.h"

#define MIDDLE_DOT 0xB7

static char folder[] = "/tmp/culprit-font-XXXXXX";
static char path[sizeof(folder) + sizeof("/font.ttf")];
/* The built-in font, for each test to alter as it likes. */
static uint8_t *copy;

static uint32_t get(const uint8_t *at, int bytes)
{
	return bytes == 0 ? 0 : get(at, bytes - 1) << 8 | at[bytes - 1];
}

static void put(uint8_t *at, int bytes, uint32_t value)
{
	for (; bytes > 0; value >>= 8)
		at[--bytes] = value & 0xFF;
}

static uint8_t *record(const char *tag)
{
	uint8_t *found = memmem(copy, 12 + 16 * get(copy + 4, 2), tag, 4);

	assert_non_null(found);
	return found;
}

static uint8_t *table(const char *tag)
{
	return copy + get(record(tag) + 8, 4);
}

static int glyph_of(uint32_t character)
{
	const char *problem;
	struct face *face = face_create((struct truetype_span){ builtin_font, builtin_font_bytes }, &problem);
	int glyph = face_find(face, character);

	free(face);
	return glyph;
}

static uint8_t *outline(uint32_t character)
{
	int glyph = glyph_of(character);

	if (get(table("head") + 50, 2) == 1)
		return table("glyf") + get(table("loca") + 4 * glyph, 4);
	return table("glyf") + 2 * get(table("loca") + 2 * glyph, 2);
}

static void scale_advance(uint32_t character, double factor)
{
	uint8_t *advance = table("hmtx") + 4 * glyph_of(character);

	put(advance, 2, (uint32_t)(get(advance, 2) * factor));
}

static void save(const void *data, size_t bytes)
{
	FILE *file = fopen(path, "wb");

	assert_non_null(file);
	assert_int_equal(fwrite(data, 1, bytes, file), bytes);
	assert_int_equal(fclose(file), 0);
}

static struct font *load(const char *from)
{
	const char *problem;
	struct font *font = font_create(from, &problem);

	assert_non_null(font);
	return font;
}

static void assert_refused(const char *file, const char *reason)
{
	const char *problem;

	assert_null(font_create(file, &problem));
	if (!strstr(problem, reason))
		fail_msg("\"%s\" does not say \"%s\"", problem, reason);
}

static long ink(struct font *font, struct font_run run)
{
	const struct glyph *glyph;
	long sum = 0;
	int x;

	while ((glyph = font_next_glyph(font, &run, &x)))
		for (int i = 0; i < glyph->width * glyph->height; i++)
			sum += glyph->coverage[i];
	return sum;
}

TEST(a_capital_is_as_high_as_the_size_and_stands_on_the_baseline)
{
	struct font *font = load("");

	for (int size = 6; size < 70; size++) {
		int x, rows = 0, last = 0;
		const struct glyph *glyph = font_next_glyph(font, &(struct font_run){ .text = "I", .size = size }, &x);

		for (int y = 0; y < glyph->height; y++) {
			int sum = 0;

			for (int column = 0; column < glyph->width; column++)
				sum += glyph->coverage[y * glyph->width + column];
			rows += sum > 16;
			last = sum > 16 ? y : last;
		}
		assert_int_equal(rows, size);
		assert_int_equal(glyph->top + last, -1);
	}
	font_destroy(font);
}

TEST(digits_share_one_advance_in_a_font_where_they_differ)
{
	scale_advance('1', 0.5);
	scale_advance('8', 1.5);
	save(copy, builtin_font_bytes);

	struct font *font = load(path);

	for (int size = 6; size < 30; size++) {
		assert_int_equal(font_width(font, size, "11.1"), font_width(font, size, "88.8"));
		assert_int_equal(font_width(font, size, "0123456789"), 10 * font_width(font, size, "1"));
	}
	font_destroy(font);
}

TEST(missing_and_damaged_glyphs_come_from_the_built_in_font)
{
	scale_advance('H', 2);
	scale_advance(MIDDLE_DOT, 2);
	scale_advance('B', 2);
	scale_advance('A', 2);
	put(table("maxp") + 4, 2, glyph_of(MIDDLE_DOT));
	/* B's contours are out of order, and A is made of itself. */
	put(outline('B') + 10, 2, 0xFFF0);
	put(outline('A'), 2, 0xFFFF);
	put(outline('A') + 10, 4, 2u << 16 | glyph_of('A'));
	save(copy, builtin_font_bytes);

	struct font *own = load(path), *builtin = load("");
	struct font_run run = { .text = "·BA", .size = 12 };

	assert_true(font_width(own, 12, "H") > font_width(builtin, 12, "H") * 3 / 2);
	assert_int_equal(font_width(own, 12, run.text), font_width(builtin, 12, run.text));
	assert_int_equal(ink(own, run), ink(builtin, run));
	font_destroy(own);
	font_destroy(builtin);
}

TEST(a_character_that_no_font_has_is_a_question_mark)
{
	struct font *font = load("");

	assert_int_equal(ink(font, (struct font_run){ .text = "\U0010FFFD", .size = 9 }),
	                 ink(font, (struct font_run){ .text = "?", .size = 9 }));
	font_destroy(font);
}

TEST(glyphs_are_the_same_after_the_cache_overflows)
{
	struct font *font = load("");
	struct font_run run = { .text = "The quick brown fox jumps over the lazy dog 0123456789", .size = 8 };
	long before = ink(font, run);

	for (int size = 9; size < 70; size++)
		assert_true(ink(font, (struct font_run){ .text = run.text, .size = size }) > before);
	assert_int_equal(ink(font, run), before);
	font_destroy(font);
}

TEST(what_is_not_a_font_file_is_refused_with_the_reason)
{
	assert_refused(path, "No such file");
	assert_refused(folder, "folder");
	assert_int_equal(mkfifo(path, 0600), 0);
	assert_refused(path, "not a regular file");
	assert_int_equal(unlink(path), 0);
	save("", 0);
	assert_refused(path, "empty");
	save("<html></html>", 13);
	assert_refused(path, "not a TrueType font");
	save("OTTO\0\0", 6);
	assert_refused(path, "PostScript");
	assert_int_equal(truncate(path, (TRUETYPE_MAX_MIB << 20) + 1), 0);
	assert_refused(path, "larger than 32 MiB");
}

TEST(a_font_that_is_cut_short_is_refused)
{
	for (size_t bytes = 4; bytes < builtin_font_bytes - 4; bytes += 1 + bytes / 4) {
		save(copy, bytes);
		assert_refused(path, "cut short");
	}
}

TEST(a_character_map_that_points_outside_the_file_is_refused)
{
	put(table("cmap") + 8, 4, 0x7FFFFFF0);
	save(copy, builtin_font_bytes);
	assert_refused(path, "damaged");
}

TEST(a_font_with_random_damage_is_refused_or_draws)
{
	unsigned seed = 1;
	int refused = 0, drawn = 0;

	for (int round = 0; round < 300; round++) {
		memcpy(copy, builtin_font, builtin_font_bytes);

		uint8_t *targets[] = { copy,          table("head"), table("hhea"), table("maxp"), table("cmap"),
			                   table("loca"), table("hmtx"), outline('0'),  outline('H'),  outline('i') };
		uint8_t *target = targets[round % COUNT_OF(targets)];
		const char *problem;

		for (int i = 0; i < 12; i++)
			target[rand_r(&seed) % 256] = rand_r(&seed) & 0xFF;
		save(copy, builtin_font_bytes);

		struct font *font = font_create(path, &problem);

		refused += !font;
		drawn += font && ink(font, (struct font_run){ .text = "HIJijk:0123456789 é·…", .size = 11 }) > 0;
		font_destroy(font);
	}
	assert_true(refused > 0 && drawn > 0);
	assert_int_equal(refused + drawn, 300);
}

static int reset(__attribute__((unused)) void **state)
{
	memcpy(copy, builtin_font, builtin_font_bytes);
	unlink(path);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_capital_is_as_high_as_the_size_and_stands_on_the_baseline),
		cmocka_unit_test_setup(digits_share_one_advance_in_a_font_where_they_differ, reset),
		cmocka_unit_test_setup(missing_and_damaged_glyphs_come_from_the_built_in_font, reset),
		cmocka_unit_test(a_character_that_no_font_has_is_a_question_mark),
		cmocka_unit_test(glyphs_are_the_same_after_the_cache_overflows),
		cmocka_unit_test_setup(what_is_not_a_font_file_is_refused_with_the_reason, reset),
		cmocka_unit_test_setup(a_font_that_is_cut_short_is_refused, reset),
		cmocka_unit_test_setup(a_character_map_that_points_outside_the_file_is_refused, reset),
		cmocka_unit_test(a_font_with_random_damage_is_refused_or_draws),
	};
	struct text text = TEXT_ON(path);

	copy = malloc(builtin_font_bytes);
	if (!copy || !mkdtemp(folder))
		return EXIT_FAILURE;
	text_format(&text, "%s/font.ttf", folder);

	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	unlink(path);
	rmdir(folder);
	free(copy);
	return failures;
}
