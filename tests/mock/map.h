/* A map from the driver's handles to the mock's state. A zeroed map is empty. Any thread may use it. */
#pragma once

#include <stdint.h>

struct map {
	void *root;
};

/* Returns NULL if the handle has no value. */
void *map_find(struct map *map, uint64_t handle);
/* Stores a value, and returns the one that it replaces. In both, NULL means no value. */
void *map_exchange(struct map *map, uint64_t handle, void *value);
/* `destroy` may be NULL. */
void map_finish(struct map *map, void (*destroy)(void *value));
