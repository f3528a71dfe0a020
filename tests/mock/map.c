#include "tests/mock/map.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "tests/mock/mock.h"

struct pair {
	uint64_t handle;
	void *value;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *a, const void *b)
{
	const struct pair *left = a, *right = b;

	return (left->handle > right->handle) - (left->handle < right->handle);
}

static struct pair *pair_of(const struct map *map, uint64_t handle)
{
	struct pair **found = tfind(&(struct pair){ .handle = handle }, &map->root, compare);

	return found ? *found : NULL;
}

void *map_find(struct map *map, uint64_t handle)
{
	pthread_mutex_lock(&lock);
	const struct pair *pair = pair_of(map, handle);
	void *value = pair ? pair->value : NULL;
	pthread_mutex_unlock(&lock);
	return value;
}

void *map_exchange(struct map *map, uint64_t handle, void *value)
{
	pthread_mutex_lock(&lock);
	struct pair *pair = pair_of(map, handle);
	if (!pair) {
		pair = mock_copy(&(struct pair){ .handle = handle }, 1, sizeof(*pair));
		if (!tsearch(pair, &map->root, compare))
			CHECK(VK_ERROR_OUT_OF_HOST_MEMORY);
	}
	void *replaced = pair->value;
	pair->value = value;
	pthread_mutex_unlock(&lock);
	return replaced;
}

void map_finish(struct map *map, void (*destroy)(void *value))
{
	while (map->root) {
		struct pair *pair = *(struct pair **)map->root;

		tdelete(pair, &map->root, compare);
		if (destroy && pair->value)
			destroy(pair->value);
		free(pair);
	}
}
