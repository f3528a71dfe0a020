/* One TrueType file's glyphs, through stb_truetype. One thread. */
#pragma once

#include "fonts/truetype.h"

struct glyph {
	int left, top; /* From the pen, on the baseline; y grows downwards. */
	int width, height;
	uint8_t coverage[];
};

struct face;

/* The file must outlive the face. NULL, with the reason in *problem, if it cannot be used. */
struct face *face_create(struct truetype_span file, const char **problem);

/* The character's glyph; 0 if the face has none that can be drawn. */
int face_find(struct face *face, uint32_t character);
/* In heights of a capital. */
float face_advance(const struct face *face, int glyph);
/* With the pen `shift` pixels to the right. The caller frees the result; NULL if out of memory. */
struct glyph *face_render(struct face *face, int glyph, int size, float shift);
