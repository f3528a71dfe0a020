/* Growable arrays of any type, which start zeroed and are freed with free(). A macro that makes room returns false if
 * memory runs out, and leaves the array as it was. */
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
/* Makes room for one more in an array that keeps no capacity. It starts as NULL, or with room for one. */
#define ARRAY_EXTEND(items, count) array_extend((void **)&(items), count, sizeof(__typeof__(*(items))))

/* For an ARRAY_OF. Makes room for one more, unless it has `most` already. */
#define ARRAY_HAS_ROOM(array, most) \
	((array).count < (most) && ARRAY_RESERVE((array).at, (array).capacity, (array).count + 1))
/* For an ARRAY_OF. Removes its first items. */
#define ARRAY_DROP(array, dropped) array_drop((array).at, &(array).count, dropped, sizeof(*(array).at))

bool array_reserve(void **items, size_t *capacity, size_t wanted, size_t item_bytes);
bool array_extend(void **items, size_t count, size_t item_bytes);
void array_drop(void *items, size_t *count, size_t dropped, size_t item_bytes);
