/* Names from a game: made plain, cut to a length, demangled, and written as JSON. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/demangle.h"
#include "recording/events/emit.h"
#include "tests/fuzz/fuzz.h"

static void check_cut(const char *raw, const char *plain, size_t capacity)
{
	char *cut = malloc(capacity);

	CHECK(cut);
	text_copy_plain(cut, capacity, raw);
	check_plain(cut);
	CHECK(strncmp(cut, plain, strlen(cut)) == 0 && (strcmp(cut, plain) == 0 || strlen(cut) + 4 >= capacity));
	free(cut);
}

static void check_json(const char *raw, const char *plain)
{
	char buffer[8192];
	struct text json = TEXT_ON(buffer);

	emit_open(&json, NULL, '{');
	emit_string(&json, "name", raw);
	emit_close(&json, '}');

	json_t *read = json_loads(buffer, 0, NULL);
	const char *name = json_string_value(json_object_get(read, "name"));

	CHECK(read && strcmp(name ? name : "", plain) == 0);
	json_decref(read);
}

void fuzz_text(struct input input)
{
	char plain[2048], again[sizeof(plain)];
	struct text name = TEXT_ON(again);

	input.bytes[strnlen(input.bytes, sizeof(plain) / 4)] = '\0';
	demangle_add(&name, input.bytes);
	check_plain(again);
	TEXT_COPY_PLAIN(plain, input.bytes);
	TEXT_COPY_PLAIN(again, plain);
	check_plain(plain);
	CHECK(strcmp(plain, again) == 0);
	check_cut(input.bytes, plain, 1 + input.size % 64);
	check_json(input.bytes, plain);
}
