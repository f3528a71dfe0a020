/* Facts about this process, from /proc. Any thread, but never from a per-frame hook. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The executable's base name (under Wine, the .exe's) less any ".exe", as plain text; "unknown" if there is none. It is
 * safe as the name of a folder: never empty, "." or "..", and without a slash. */
void process_game_name(char *name, size_t capacity);

/* The same from the target of /proc/self/exe and the bytes of /proc/self/cmdline, after which there must be a NUL.
 * Returns whether they are Wine's. */
bool process_game_name_from(char *name, size_t capacity, const char *executable, const char *arguments,
                            size_t argument_bytes);

bool process_is_wine(void);

/* Resident memory; ABSENT if it cannot be read. */
int64_t process_ram_bytes(void);
