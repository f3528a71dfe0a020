/* A source file that debug information names. Neither its path nor its text is trusted. */
#pragma once

#include <limits.h>

#include "base/text.h"

/* A longer line is cut. */
#define SOURCE_LINE_BYTES 400

struct source_file {
	char path[PATH_MAX]; /* Where the file was found, or else last looked for. */
	int64_t modified_ns;
	char *bytes;
	uint32_t *line_starts; /* Byte offsets, with one more for the end of the last line. */
	uint32_t line_count;
};

/* Each map is "OLD=NEW", and the first that leads to a file is used. Returns NULL, or why the file cannot be read,
 * which is valid until the next call. Call source_file_finish either way. */
const char *source_file_load(struct source_file *source, const char *path, const char *const *maps, size_t map_count);
void source_file_finish(struct source_file *source);

/* Adds a line, counted from 1, as plain text with tabs expanded. Returns false if there is no such line. */
bool source_file_add_line(const struct source_file *source, uint32_t line, struct text *text);
