/* Words as people type them. Letter case means ASCII's alone, whatever the game's locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

/* Blind to case and to spaces, hyphens and underscores: "Top Left" is "top-left". */
bool word_equal(const char *a, const char *b);
/* The slips of the finger between two words, blind as word_equal is; SIZE_MAX if either is too long to be a key. */
size_t word_distance(const char *a, const char *b);

/* Blind to case alone. */
bool word_starts_with(const char *string, const char *start);
/* Blind to case alone. Removes the ending, if it is there and is not the whole string. */
bool word_drop_ending(char *string, const char *ending);
/* Blind to case alone. In the pattern, * stands for any text. */
bool word_matches(const char *pattern, const char *string);

/* Removes blanks from both ends, in place. Those that come with pasted text count: no-break spaces, byte order marks.
 */
char *word_trim(char *string);
/* If the string starts with a quote, the end of the first closing one that only blanks or a comment follow; else NULL.
 */
char *word_quoted_end(char *string);
/* Removes a pair of quotes from round the string, in place. NULL if it opens a quote that it does not close. */
char *word_unquote(char *string);

/* Adds it as plain text, in quotes if an ini file needs them. */
void word_add_as_value(struct text *out, const char *string);
/* Adds what a user typed to a message: in quotes, plain, and shortened if long. */
void word_cite(struct text *message, const char *typed);
