/* Logs problems, one line each, to stderr and to a queue for the recording. Never call it from a per-frame hook. */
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

/* Any thread. Adds "culprit: " and a newline, and replaces control characters, so the arguments may be untrusted. */
PRINTF_LIKE(1) void log_problem(const char *format, ...);

/* Logs only the first time that this call site is reached. */
#define LOG_ONCE(...) \
	do { \
		static atomic_flag has_logged = ATOMIC_FLAG_INIT; \
		if (!atomic_flag_test_and_set(&has_logged)) \
			log_problem(__VA_ARGS__); \
	} while (0)

/* Returns the number of lines logged so far. */
uint32_t log_count(void);

/* Declares that stderr belongs to the game. From now on, a line is written there only if that cannot block, and only if
 * stderr is still the same file. A game that closes stderr may reuse the descriptor for a saved game. */
void log_as_guest(void);
/* Returns whether the calling thread's stderr is still the file that log_as_guest saw. */
bool log_has_stderr(void);

/* Sends each line only to `take`, until this is called with NULL. No other thread may log meanwhile. */
void log_divert(void (*take)(const char *problem));

/* Removes the oldest queued line, or returns false if there is none. The queue holds 64. Only one thread may call. */
bool log_take(struct log_line *line);
