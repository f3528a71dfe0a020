/* Fixed-size records from one producer thread to one consumer thread. Neither ever waits. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring {
	unsigned char *records;
	uint32_t record_bytes;
	uint32_t mask;
	_Atomic uint32_t written;
	_Atomic uint32_t dropped;
	char own_cache_line[64];
	_Atomic uint32_t read;
};

/* The storage stays the caller's. The capacity is a power of two. */
void ring_init(struct ring *ring, void *storage, size_t record_bytes, size_t capacity);
#define RING_INIT_ON(ring, array) ring_init(ring, array, sizeof((array)[0]), sizeof(array) / sizeof((array)[0]))

/* Producer only. The next record, to be filled and then published; NULL, with a drop counted, if the ring is full. */
static inline void *ring_claim(struct ring *ring)
{
	uint32_t written = atomic_load_explicit(&ring->written, memory_order_relaxed);

	if (written - atomic_load_explicit(&ring->read, memory_order_acquire) > ring->mask) {
		atomic_fetch_add_explicit(&ring->dropped, 1, memory_order_relaxed);
		return NULL;
	}
	return ring->records + (size_t)(written & ring->mask) * ring->record_bytes;
}

static inline void ring_publish(struct ring *ring)
{
	uint32_t written = atomic_load_explicit(&ring->written, memory_order_relaxed);

	atomic_store_explicit(&ring->written, written + 1, memory_order_release);
}

/* Consumer only. The oldest record, valid until it is released; NULL if there is none. */
static inline const void *ring_peek(struct ring *ring)
{
	uint32_t read = atomic_load_explicit(&ring->read, memory_order_relaxed);

	if (read == atomic_load_explicit(&ring->written, memory_order_acquire))
		return NULL;
	return ring->records + (size_t)(read & ring->mask) * ring->record_bytes;
}

static inline void ring_release(struct ring *ring)
{
	uint32_t read = atomic_load_explicit(&ring->read, memory_order_relaxed);

	atomic_store_explicit(&ring->read, read + 1, memory_order_release);
}

/* The same, by copy. False if the ring is full, or empty. */
bool ring_push(struct ring *ring, const void *record);
bool ring_pop(struct ring *ring, void *record);

/* Any thread. The records dropped since the last call. */
uint32_t ring_take_dropped(struct ring *ring);
