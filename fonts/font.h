/* Measuring text and turning it into glyph bitmaps, which are cached. One thread.
 *
 * A size is the height of a capital in pixels, so that every font fills a row alike. All digits have one advance, a
 * whole number of pixels, whatever the font gives them. */
#pragma once

#include "fonts/face.h"

struct font;

/* A line of UTF-8 being set. Fill in the first three and leave the rest 0. */
struct font_run {
	const char *text;
	int size;
	int spread; /* Widens each glyph by this many pixels, to go behind it as an outline. */
	float pen;
};

/* The font in a TrueType file, with the built-in one for the characters that it lacks; for "", the built-in one alone.
 * The caller owns the result. NULL, with a phrase in *problem, if the file cannot be used. */
struct font *font_create(const char *path, const char **problem);
/* Accepts NULL. */
void font_destroy(struct font *font);

int font_width(struct font *font, int size, const char *text);

/* The run's next glyph and its pen's x, valid until the next call; NULL at the end. Allocates only for a glyph that is
 * not in the cache, and skips it if that fails. */
const struct glyph *font_next_glyph(struct font *font, struct font_run *run, int *x);
