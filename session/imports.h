/* Keeps the layer's calls of the C library away from preloaded libraries.
 *
 * Most of our threads have a descriptor table of their own, where a number means another file than in the game's. A
 * preloaded library that tracks descriptors would take our `close(5)` for the game's, or serve our `mmap` from the
 * game's file 5. So each function that the layer imports is bound to the C library itself, but for a few that take no
 * descriptor and must be the same as the game's. No call needs any care of its own, with two exceptions:
 *
 * - A descriptor that another library opened must be closed by the process's `close`, which dlsym finds.
 * - Other libraries' imports stay as they are, so a thread with its own table must not call one that uses descriptors.
 */
#pragma once

#include <stdbool.h>

/* Once, before the layer opens its first file. False if the imports cannot be changed. */
bool imports_bind_to_libc(void);
