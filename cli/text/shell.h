/* Quoting for commands that the user can paste into a shell. */
#pragma once

#include <limits.h>

/* Large enough for a path after text_add_plain, with its quotes. */
struct shell_word {
	char text[4 * PATH_MAX];
};

/* Returns the string, in single quotes if a shell needs them. */
struct shell_word shell_word(const char *string);
