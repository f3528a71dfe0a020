#include "cli/annotate/notes.h"

#include <string.h>

#include "cli/text/text_page.h"
#include "recording/read/decode.h"

void notes_append_once(json_t *object, const char *key, const char *string)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, json_array());
	JSON_EACH (other, json_object_get(object, key))
		if (strcmp(json_string_value(other), string) == 0)
			return;
	json_array_append_new(json_object_get(object, key), json_string(string));
}

void notes_add(json_t *annotation, const char *format, ...)
{
	char buffer[PARAGRAPH_BYTES], plain[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	TEXT_FORMAT_ARGUMENTS(&text, format);
	TEXT_COPY_PLAIN(plain, buffer);
	notes_append_once(annotation, "notes", plain);
}
