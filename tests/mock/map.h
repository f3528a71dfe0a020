/* What the mock knows of the driver's handles. A zeroed map is empty. Any thread. */
#pragma once

#include <stdint.h>

struct map {
	void *root;
};

/* NULL if there is none. */
void *map_find(struct map *map, uint64_t handle);
/* Returns the value that it replaces. NULL stands for none in both. */
void *map_exchange(struct map *map, uint64_t handle, void *value);
/* `destroy` may be NULL. */
void map_finish(struct map *map, void (*destroy)(void *value));
