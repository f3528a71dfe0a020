/* Maps a few long-lived handles to Culprit's state. Any thread may use a map without a lock, because nodes are reused
 * and never unlinked. Starts zeroed. The caller must keep a value alive while other threads use it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct handle_node {
	_Atomic uint64_t key; /* 0 while the node is free or being filled. */
	_Atomic(void *) value;
	struct handle_node *next;
};

struct handle_map {
	_Atomic(struct handle_node *) first;
};

/* Returns false if out of memory. */
bool handle_map_add(struct handle_map *map, uint64_t key, void *value);
/* Returns the removed value, or NULL if the key was not in the map. */
void *handle_map_remove(struct handle_map *map, uint64_t key);
/* Call only once no other thread can reach the map. Passes each remaining value to `destroy`. */
void handle_map_finish(struct handle_map *map, void (*destroy)(void *value));

static inline void *handle_map_find(struct handle_map *map, uint64_t key)
{
	for (struct handle_node *node = atomic_load(&map->first); node && key; node = node->next)
		if (atomic_load(&node->key) == key)
			return atomic_load(&node->value);
	return NULL;
}

/* Returns the next value, or NULL at the end. `*cursor` must start as NULL. */
void *handle_map_next(struct handle_map *map, struct handle_node **cursor);

/* An instance shares its first word with its physical devices, and a device with its queues. */
static inline uint64_t dispatch_key(const void *handle)
{
	return *(const uintptr_t *)handle;
}
