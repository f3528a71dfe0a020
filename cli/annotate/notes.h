/* The sentences in an annotation that say why a part is missing or may mislead. */
#pragma once

#include <jansson.h>

#include "base/macros.h"

/* Adds a note, unless it is there already. The text is made plain, so arguments may be untrusted. */
PRINTF_LIKE(2) void notes_add(json_t *annotation, const char *format, ...);
/* Appends a string to the array `key` of an object, unless it is there already. Creates the array if needed. */
void notes_append_once(json_t *object, const char *key, const char *string);
