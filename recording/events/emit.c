#include "recording/events/emit.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/units.h"

/* The longest string in an event is a line of the log. Replacing its invalid bytes can triple its length. */
#define PLAIN_BYTES 2400

static void add_quoted(struct text *json, const char *string)
{
	char plain[PLAIN_BYTES];

	TEXT_COPY_PLAIN(plain, string);
	text_add(json, "\"");
	/* Plain text has no control characters, so only two characters need escaping. */
	for (const char *rest = plain; *rest;) {
		size_t span = strcspn(rest, "\"\\");

		text_add_bytes(json, rest, span);
		rest += span;
		if (*rest)
			text_format(json, "\\%c", *rest++);
	}
	text_add(json, "\"");
}

static void add_key(struct text *json, const char *key)
{
	if (json->length > 0 && !strchr("{[", json->data[json->length - 1]))
		text_add(json, ",");
	if (key) {
		add_quoted(json, key);
		text_add(json, ":");
	}
}

void emit_open(struct text *json, const char *key, char bracket)
{
	add_key(json, key);
	text_add_bytes(json, &bracket, 1);
}

void emit_close(struct text *json, char bracket)
{
	text_add_bytes(json, &bracket, 1);
}

void emit_count(struct text *json, const char *key, uint64_t count)
{
	add_key(json, key);
	text_format(json, "%" PRIu64, count);
}

void emit_integer(struct text *json, const char *key, int64_t integer)
{
	add_key(json, key);
	text_format(json, "%" PRId64, integer);
}

void emit_truth(struct text *json, const char *key, bool truth)
{
	add_key(json, key);
	text_add(json, truth ? "true" : "false");
}

void emit_string(struct text *json, const char *key, const char *string)
{
	if (!string || !*string)
		return;
	add_key(json, key);
	add_quoted(json, string);
}

void emit_figure(struct text *json, const char *key, double figure)
{
	if (!isfinite(figure))
		return;
	add_key(json, key);
	text_format(json, "%.12g", figure);
}

void emit_real(struct text *json, const char *key, double number, int decimals)
{
	if (!isfinite(number))
		return;
	add_key(json, key);
	text_format(json, "%.*f", decimals, number);
}

void emit_ms(struct text *json, const char *key, int64_t ns)
{
	if (ns >= 0)
		emit_real(json, key, ns_to_ms(ns), 3);
}

/* The running total is rounded, and not each part, so that the printed parts add up to the whole. */
void emit_parts(struct text *json, const char *key, const struct parts *parts)
{
	int64_t total_ns = 0, printed_us = 0;

	if (parts_total_ns(parts) <= 0)
		return;
	emit_open(json, key, '{');
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		total_ns += parts->ns[cause];

		int64_t part_us = (total_ns + NS_PER_US / 2) / NS_PER_US - printed_us;

		if (part_us > 0) {
			emit_ms(json, cause_name(cause), part_us * NS_PER_US);
			printed_us += part_us;
		}
	}
	emit_close(json, '}');
}
