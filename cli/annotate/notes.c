#include "cli/annotate/notes.h"

#include <string.h>

#include "cli/text/text_page.h"

void notes_add(json_t *annotation, const char *format, ...)
{
	char buffer[PARAGRAPH_BYTES], plain[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);
	json_t *notes = json_object_get(annotation, "notes");

	TEXT_FORMAT_ARGUMENTS(&text, format);
	TEXT_COPY_PLAIN(plain, buffer);
	for (size_t i = 0; i < json_array_size(notes); i++)
		if (strcmp(json_string_value(json_array_get(notes, i)), plain) == 0)
			return;
	json_array_append_new(notes, json_string(plain));
}
