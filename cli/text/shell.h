/* Words for commands that the user can paste into a shell. */
#pragma once

#include <limits.h>

/* Room for a path that was made plain, and its quotes. */
struct shell_word {
	char text[4 * PATH_MAX];
};

/* In quotes if a shell would need them. */
struct shell_word shell_word(const char *string);
