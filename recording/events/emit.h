/* Appends JSON to a text, with commas where needed and no allocation. Keys and strings may be untrusted. Pass a NULL
 * key at the top level and inside an array. */
#pragma once

#include "base/text.h"
#include "core/cause.h"

/* emit_open takes '{' or '[', and emit_close takes the matching bracket. */
void emit_open(struct text *json, const char *key, char bracket);
void emit_close(struct text *json, char bracket);

void emit_count(struct text *json, const char *key, uint64_t count);
void emit_integer(struct text *json, const char *key, int64_t integer);
void emit_truth(struct text *json, const char *key, bool truth);
/* The member is left out if the string is NULL or empty. */
void emit_string(struct text *json, const char *key, const char *string);
/* These two leave the member out unless the number is finite. emit_figure writes 12 significant digits. */
void emit_real(struct text *json, const char *key, double number, int decimals);
void emit_figure(struct text *json, const char *key, double figure);
/* Writes milliseconds with three decimals. The member is left out if `ns` is ABSENT. */
void emit_ms(struct text *json, const char *key, int64_t ns);
/* Writes {cause: ms}. The member is left out if there is no time. */
void emit_parts(struct text *json, const char *key, const struct parts *parts);
