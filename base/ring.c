#include "base/ring.h"

#include <assert.h>
#include <string.h>

void ring_init(struct ring *ring, void *storage, size_t record_bytes, size_t capacity)
{
	assert(capacity > 0 && (capacity & (capacity - 1)) == 0);
	*ring = (struct ring){ .records = storage, .record_bytes = record_bytes, .mask = capacity - 1 };
}

bool ring_push(struct ring *ring, const void *record)
{
	void *slot = ring_claim(ring);

	if (!slot)
		return false;
	memcpy(slot, record, ring->record_bytes);
	ring_publish(ring);
	return true;
}

bool ring_pop(struct ring *ring, void *record)
{
	const void *slot = ring_peek(ring);

	if (!slot)
		return false;
	memcpy(record, slot, ring->record_bytes);
	ring_release(ring);
	return true;
}

uint32_t ring_take_dropped(struct ring *ring)
{
	return atomic_exchange_explicit(&ring->dropped, 0, memory_order_relaxed);
}
