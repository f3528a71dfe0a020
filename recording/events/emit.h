/* JSON added to a text, with no allocation. Commas see to themselves. A NULL key is for the top level and in arrays. */
#pragma once

#include "base/text.h"
#include "core/cause.h"

/* The bracket is '{' or '[', and its partner. */
void emit_open(struct text *json, const char *key, char bracket);
void emit_close(struct text *json, char bracket);

void emit_count(struct text *json, const char *key, uint64_t count);
void emit_integer(struct text *json, const char *key, int64_t integer);
void emit_truth(struct text *json, const char *key, bool truth);
/* Left out if NULL or empty. Made plain, so it may be untrusted. */
void emit_string(struct text *json, const char *key, const char *string);
/* Left out unless finite. */
void emit_real(struct text *json, const char *key, double number, int decimals);
/* For a key that is untrusted: an object, and a number of any size, which is left out unless finite. */
void emit_figure(struct text *json, const char *key, double figure);
/* As ms, to the microsecond. Left out if ABSENT. */
void emit_ms(struct text *json, const char *key, int64_t ns);
/* As {cause: ms}. Left out if empty. */
void emit_parts(struct text *json, const char *key, const struct parts *parts);
