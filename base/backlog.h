/* An array that grows at its end and is dropped from its front. Starts zeroed. */
#pragma once

#include <stddef.h>

#define BACKLOG_OF(type) \
	struct { \
		type *at; \
		size_t count, capacity; \
	}

/* Whether there is room for one more, within `most` and memory. */
#define BACKLOG_HAS_ROOM(backlog, most) \
	((backlog).at = backlog_grow((backlog).at, (backlog).count, &(backlog).capacity, sizeof(*(backlog).at), most), \
	 (backlog).count < (backlog).capacity)
#define BACKLOG_DROP(backlog, dropped) backlog_drop((backlog).at, &(backlog).count, sizeof(*(backlog).at), dropped)

void *backlog_grow(void *items, size_t count, size_t *capacity, size_t item_bytes, size_t most);
void backlog_drop(void *items, size_t *count, size_t item_bytes, size_t dropped);
