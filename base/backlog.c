#include "base/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

void *backlog_grow(void *items, size_t count, size_t *capacity, size_t item_bytes, size_t most)
{
	size_t wanted = CLAMP(2 * count, 8, most);
	void *larger = count == *capacity && wanted > count ? reallocarray(items, wanted, item_bytes) : NULL;

	if (!larger)
		return items;
	*capacity = wanted;
	return larger;
}

void backlog_drop(void *items, size_t *count, size_t item_bytes, size_t dropped)
{
	if (!dropped)
		return;
	*count -= dropped;
	memmove(items, (char *)items + dropped * item_bytes, *count * item_bytes);
}
