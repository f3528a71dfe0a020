/* The HTML around a page's data. The script builds all that is shown. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Made from page/ by embed.sh. */
struct asset {
	const char *text;
	const char *sha256_base64;
};

extern const struct asset asset_style, asset_report_script, asset_comparison_script;

/* How many bytes the value takes in a page. */
size_t document_size_of(const json_t *value);
/* Returns false if memory ran out. */
bool document_write(FILE *stream, const struct asset *script, const json_t *data);
