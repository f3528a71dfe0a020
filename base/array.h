/* Growable arrays of any type. They start zeroed and are freed with free(). A macro that makes room returns false if
 * memory runs out, and then leaves the array unchanged. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define ARRAY_OF(type) \
	struct { \
		type *at; \
		size_t count, capacity; \
	}

/* Makes room for `wanted` items in all. */
#define ARRAY_RESERVE(items, capacity, wanted) \
	array_reserve((void **)&(items), &(capacity), wanted, sizeof(__typeof__(*(items))))
/* Makes room for one more item in an array that stores no capacity. It starts as NULL, or with room for one item. */
#define ARRAY_EXTEND(items, count) array_extend((void **)&(items), count, sizeof(__typeof__(*(items))))

/* Makes room for one more item in an ARRAY_OF. Returns false if it already has `most` items. */
#define ARRAY_HAS_ROOM(array, most) \
	((array).count < (most) && ARRAY_RESERVE((array).at, (array).capacity, (array).count + 1))
/* Removes the first `dropped` items of an ARRAY_OF. */
#define ARRAY_DROP(array, dropped) array_drop((array).at, &(array).count, dropped, sizeof(*(array).at))

bool array_reserve(void **items, size_t *capacity, size_t wanted, size_t item_bytes);
bool array_extend(void **items, size_t count, size_t item_bytes);
void array_drop(void *items, size_t *count, size_t dropped, size_t item_bytes);
