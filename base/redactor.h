/* Takes user and host names out of text. A home folder becomes "~", and a name "USER" or "HOST". docs/report.md has the
 * rules. It knows this process's user and host, and learns other names from the paths that it sees. */
#pragma once

#include <limits.h>

#include "base/text.h"

#define REDACTOR_NAMES_MAX 32
#define REDACTOR_NAME_BYTES 256
/* No text grows to more than this many times its length. */
#define REDACTOR_GROWTH_MAX 5

/* Starts zeroed. Its first use reads the environment. */
struct redactor {
	bool has_begun;
	size_t name_count;
	char homes[3][PATH_MAX]; /* Root's, and this user's with and without its links. */
	struct redacted_name {
		char text[REDACTOR_NAME_BYTES];
		size_t length;
		const char *replacement;
	} names[REDACTOR_NAMES_MAX];
};

void redactor_add(struct redactor *redactor, struct text *text, const char *string);
/* For a string with a terminator at `length`, and perhaps others before it. False, with nothing added, if the string
 * needs no change. */
bool redactor_rewrite(struct redactor *redactor, struct text *text, const char *string, size_t length);
