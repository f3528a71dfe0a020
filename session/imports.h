/* Keeps the layer's calls to the C library away from preloaded libraries.
 *
 * Most of Culprit's threads have a private descriptor table, where a number means another file than in the game's. A
 * preloaded library that tracks descriptors would mistake Culprit's `close(5)` for the game's. So each imported
 * function is bound to the C library itself, except a few that take no descriptor and must match the game's.
 *
 * Two cases still need care. A descriptor that another library opened must be closed by the process's `close`, which
 * dlsym finds. A thread with a private table must not call another library that uses descriptors, since that library's
 * imports are unchanged. */
#pragma once

#include <stdbool.h>

/* Call once, before the layer opens its first file. Returns false if the imports cannot be changed. */
bool imports_bind_to_libc(void);
