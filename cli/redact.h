/* Keeps user and host names out of output that is meant to be shared: the page, the trace and JSON. A home folder
 * becomes "~", and a name becomes "USER" or "HOST". docs/report.md has the rules. Not thread-safe. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/text.h"

/* For the rest of the process, everything passes unchanged. */
void redact_turn_off(void);

/* Learns user names from the paths in a text file, so that they are also redacted in text that comes before those
 * paths. A file that cannot be read is skipped. */
void redact_learn_file(const char *path);

void redact_add(struct text *text, const char *string);
/* As json_dump_callback and json_dumpf, with every string value redacted, but not the keys. Both return false on
 * failure. */
bool redact_dump(const json_t *value, json_dump_callback_t write, void *context, size_t flags);
bool redact_print(const json_t *value, FILE *stream, size_t flags);
