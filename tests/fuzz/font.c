/* A font that the user names. */
#include "fonts/font.h"
#include "tests/fuzz/fuzz.h"

void fuzz_font(struct input input)
{
	const char *problem = NULL;

	put_file("font.ttf", input);

	struct font *font = font_create("font.ttf", &problem);
	struct font_run run = { .text = "Hx1y", .size = 11, .spread = (int)(input.size % 2) };
	int x;

	CHECK(font || *problem);
	if (!font)
		return;
	CHECK(font_width(font, run.size, run.text) >= 0);
	for (const struct glyph *glyph; (glyph = font_next_glyph(font, &run, &x));)
		CHECK(glyph->width >= 0 && glyph->height >= 0 && glyph->width * glyph->height < 100 * run.size * run.size);
	font_destroy(font);
}
