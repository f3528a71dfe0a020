#include "layer/handle_map.h"

#include <stdlib.h>

bool handle_map_add(struct handle_map *map, uint64_t key, void *value)
{
	struct handle_node *node = atomic_load(&map->first);

	for (; node; node = node->next) {
		void *none = NULL;

		if (atomic_compare_exchange_strong(&node->value, &none, value)) {
			atomic_store(&node->key, key);
			return true;
		}
	}
	node = malloc(sizeof(*node));
	if (!node)
		return false;
	*node = (struct handle_node){ .key = key, .value = value };
	do
		node->next = atomic_load(&map->first);
	while (!atomic_compare_exchange_weak(&map->first, &node->next, node));
	return true;
}

void *handle_map_remove(struct handle_map *map, uint64_t key)
{
	for (struct handle_node *node = atomic_load(&map->first); node && key; node = node->next) {
		uint64_t expected = key;

		if (atomic_compare_exchange_strong(&node->key, &expected, 0))
			return atomic_exchange(&node->value, NULL);
	}
	return NULL;
}

void handle_map_finish(struct handle_map *map, void (*destroy)(void *value))
{
	for (struct handle_node *node = atomic_exchange(&map->first, NULL), *next; node; node = next) {
		next = node->next;
		if (node->value)
			destroy(node->value);
		free(node);
	}
}

void *handle_map_next(struct handle_map *map, struct handle_node **cursor)
{
	for (struct handle_node *node = *cursor ? (*cursor)->next : atomic_load(&map->first); node; node = node->next) {
		void *value = atomic_load(&node->value);

		if (value) {
			*cursor = node;
			return value;
		}
	}
	return NULL;
}
