/* Compares and trims words that a user typed. Only ASCII letters have a case, whatever the game's locale. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/text.h"

/* Ignores case, spaces, hyphens and underscores: "Top Left" equals "top-left". */
bool word_equal(const char *a, const char *b);
/* Returns the edit distance, ignoring what word_equal ignores. Returns SIZE_MAX if a word is too long to be a key. */
size_t word_distance(const char *a, const char *b);

/* This and the next two ignore case, and nothing else. */
bool word_starts_with(const char *string, const char *start);
/* Removes the ending, unless it is the whole string. Returns whether it was removed. */
bool word_drop_ending(char *string, const char *ending);
/* In the pattern, * matches any text. */
bool word_matches(const char *pattern, const char *string);

/* Removes blanks from both ends, in place. No-break spaces and byte order marks from pasted text count as blanks. */
char *word_trim(char *string);
/* For a quoted string, returns the end of the closing quote that only blanks or a comment follow. Otherwise NULL. */
char *word_quoted_end(char *string);
/* Removes a pair of quotes from round the string, in place. Returns NULL if a quote is opened and not closed. */
char *word_unquote(char *string);

/* Adds the string as plain text, in quotes if an ini file needs them. */
void word_add_as_value(struct text *out, const char *string);
/* Adds what a user typed to a message: in quotes, plain, and shortened if long. */
void word_cite(struct text *message, const char *typed);
