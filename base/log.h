/* What went wrong, a line each: on stderr at once, and kept for the recording. Never from a per-frame hook. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

#define LOG_LINE_BYTES 768

struct log_line {
	int64_t at_ns;
	char text[LOG_LINE_BYTES];
};

/* Any thread. Adds "culprit: " and the newline, and makes the line plain text, so arguments may be untrusted. */
PRINTF_LIKE(1) void log_problem(const char *format, ...);

/* For a problem that can come again and again: the first time that this place is reached, and never after. */
#define LOG_ONCE(...) \
	do { \
		static atomic_flag has_logged = ATOMIC_FLAG_INIT; \
		if (!atomic_flag_test_and_set(&has_logged)) \
			log_problem(__VA_ARGS__); \
	} while (0)

/* How many lines there have been. */
uint32_t log_count(void);

/* From now on stderr is another program's, and gets a line only if it can take one at once, and is still the file
 * that it is now: a program that closes it may give the number to a saved game. */
void log_as_guest(void);
/* Whether it is that file, in the calling thread's table. */
bool log_has_stderr(void);

/* Hands each line to `take` and to nothing else, until it is called with NULL. Only while no other thread logs. */
void log_divert(void (*take)(const char *problem));

/* One thread. The oldest line not yet taken; false if there is none. At most 64 wait. */
bool log_take(struct log_line *line);
