/* The sizes and pools that the game has named through culprit.h. Any thread; nothing here waits. */
#pragma once

#include <stdatomic.h>

#include "core/stats/resource_counts.h"

#define API_SIZES_MAX 32
#define API_POOLS_MAX 16
/* Leaves room in a resource's name for the words around it. */
#define API_SIZE_NAME_BYTES 44

/* An entry is found by its hash, so that a second thread can add to it while the first still writes the name. */
struct named_size {
	_Atomic uint64_t hash; /* 0 while free. */
	_Atomic int64_t bytes, count;
	_Atomic bool is_named;
	char name[API_SIZE_NAME_BYTES];
};

/* Starts zeroed. */
struct api_sizes {
	struct named_size sizes[API_SIZES_MAX], pools[API_POOLS_MAX];
};

/* Both return false if there are too many other names. `count` is 1 for an allocation, and -1 for a free. */
bool api_sizes_set(struct api_sizes *all, const char *name, uint64_t bytes);
bool api_sizes_change_pool(struct api_sizes *all, const char *name, uint64_t bytes, int count);
/* Appends the sizes and pools to `counts`, as far as there is room. */
void api_sizes_add_to(const struct api_sizes *all, struct resource_counts *counts);
