/* Reads and validates a TrueType file. stb_truetype follows offsets without checking them, so they are checked here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRUETYPE_MAX_MIB 32

struct truetype_span {
	const uint8_t *data;
	size_t bytes;
};

/* Points into the file, which it does not own. */
struct truetype {
	struct truetype_span file, loca, glyf;
	uint32_t start; /* The offset of the table directory. It is 0 except in a font collection. */
	uint32_t glyph_count;
	bool long_offsets;
};

/* Returns NULL on success, or else why the file cannot be read. Never waits on a pipe or a device. */
const char *truetype_read(const char *path, struct truetype_span *file);
/* Accepts an empty span. */
void truetype_free(struct truetype_span file);

/* Returns NULL on success, or else what is wrong with the file. */
const char *truetype_init(struct truetype *font, struct truetype_span file);
/* Whether the glyph exists and its outline is safe to load. */
bool truetype_glyph_is_valid(const struct truetype *font, uint32_t glyph);
