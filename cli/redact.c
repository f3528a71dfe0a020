#include "cli/redact.h"

#include <stdlib.h>
#include <string.h>

#include "base/redactor.h"
#include "recording/read/reader.h"

static struct redactor known;
static bool is_off;

void redact_turn_off(void)
{
	is_off = true;
}

void redact_learn_file(const char *path)
{
	FILE *file = is_off ? NULL : reader_open_regular(path);
	char *line = NULL;
	size_t capacity = 0;

	if (!file)
		return;
	for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;)
		if (strpbrk(line, "/\\"))
			redactor_rewrite(&known, TEXT_DISCARDED, line, length);
	free(line);
	fclose(file);
}

void redact_add(struct text *text, const char *string)
{
	if (is_off)
		text_add(text, string);
	else
		redactor_add(&known, text, string);
}

static json_t *copy_string(json_t *string)
{
	const char *bytes = json_string_value(string);
	size_t length = json_string_length(string), capacity = (length + 1) * REDACTOR_GROWTH_MAX;
	char *buffer = malloc(capacity);

	if (!buffer)
		return NULL;

	struct text text = text_on(buffer, capacity);
	json_t *copy =
		redactor_rewrite(&known, &text, bytes, length) ? json_stringn(buffer, text.length) : json_incref(string);

	free(buffer);
	return copy;
}

/* Returns NULL if memory ran out. */
/* NOLINTNEXTLINE(misc-no-recursion): jansson limits the depth of what it reads. */
static json_t *copy_value(json_t *value)
{
	if (json_is_string(value))
		return copy_string(value);
	if (!json_is_array(value) && !json_is_object(value))
		return json_incref(value);

	json_t *copy = json_copy(value);
	bool copied = copy != NULL;

	for (size_t i = 0; copied && i < json_array_size(copy); i++)
		copied = json_array_set_new(copy, i, copy_value(json_array_get(copy, i))) == 0;
	for (void *each = json_object_iter(copy); copied && each; each = json_object_iter_next(copy, each))
		copied = json_object_iter_set_new(copy, each, copy_value(json_object_iter_value(each))) == 0;
	if (!copied)
		json_decref(copy);
	return copied ? copy : NULL;
}

bool redact_dump(const json_t *value, json_dump_callback_t write, void *context, size_t flags)
{
	if (is_off)
		return json_dump_callback(value, write, context, flags) == 0;

	size_t name_count = known.name_count;
	json_t *copy = copy_value((json_t *)value);

	/* A name learned from a later string may also occur in an earlier one, so copy again. */
	if (known.name_count > name_count) {
		json_decref(copy);
		copy = copy_value((json_t *)value);
	}

	bool dumped = copy && json_dump_callback(copy, write, context, flags) == 0;

	json_decref(copy);
	return dumped;
}

static int write_to_stream(const char *bytes, size_t count, void *stream)
{
	return fwrite(bytes, 1, count, stream) == count ? 0 : -1;
}

bool redact_print(const json_t *value, FILE *stream, size_t flags)
{
	return redact_dump(value, write_to_stream, stream, flags);
}
