/* Facts about this process, from /proc. Any thread may call, but never from a per-frame hook. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes the executable's base name as plain text, without ".exe", or "unknown". Under Wine it is the Windows program's
 * name. The name is safe for a folder: never empty, "." or "..", and without a slash. Returns true under Wine. */
bool process_game_name(char *name, size_t capacity);

/* Like process_game_name, but takes the target of /proc/self/exe and the bytes of /proc/self/cmdline. A NUL must follow
 * those bytes. */
bool process_game_name_from(char *name, size_t capacity, const char *executable, const char *arguments,
                            size_t argument_bytes);

bool process_is_wine(void);

/* Returns the resident memory, or ABSENT if it cannot be read. */
int64_t process_ram_bytes(void);
