/* The game's named sizes and pools, kept for api_add_sizes. Any thread; nothing here waits. */
#pragma once

#include <stdint.h>

void api_sizes_set(const char *name, uint64_t bytes);
void api_sizes_allocated(const char *pool, uint64_t bytes);
void api_sizes_freed(const char *pool, uint64_t bytes);
