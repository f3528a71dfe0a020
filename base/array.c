#include "base/array.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define CAPACITY_MIN 8

bool array_reserve(void **items, size_t *capacity, size_t wanted, size_t item_bytes)
{
	if (wanted <= *capacity)
		return true;

	size_t larger = MAX(MAX(2 * *capacity, CAPACITY_MIN), wanted);
	void *moved = reallocarray(*items, larger, item_bytes);

	if (!moved)
		return false;
	*items = moved;
	*capacity = larger;
	return true;
}

/* The capacity is taken to be the count, rounded up to a power of two. */
bool array_extend(void **items, size_t count, size_t item_bytes)
{
	return (count & (count - 1)) != 0 || array_reserve(items, &count, count + 1, item_bytes);
}

void array_drop(void *items, size_t *count, size_t dropped, size_t item_bytes)
{
	if (!dropped)
		return;
	*count -= dropped;
	memmove(items, (char *)items + dropped * item_bytes, *count * item_bytes);
}
