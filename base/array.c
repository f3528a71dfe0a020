#include "base/array.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define CAPACITY_MIN 8

bool array_reserve(void *pointer, size_t *capacity, size_t wanted, size_t item_bytes)
{
	if (wanted <= *capacity)
		return true;

	size_t larger = MAX(MAX(2 * *capacity, CAPACITY_MIN), wanted);
	void *items;

	memcpy(&items, pointer, sizeof(items));
	items = reallocarray(items, larger, item_bytes);
	if (!items)
		return false;
	memcpy(pointer, &items, sizeof(items));
	*capacity = larger;
	return true;
}

/* The capacity is the count, rounded up to a power of two. */
bool array_extend(void *pointer, size_t count, size_t item_bytes)
{
	return (count & (count - 1)) != 0 || array_reserve(pointer, &count, count + 1, item_bytes);
}

void array_drop(void *items, size_t *count, size_t dropped, size_t item_bytes)
{
	if (!dropped)
		return;
	*count -= dropped;
	memmove(items, (char *)items + dropped * item_bytes, *count * item_bytes);
}
