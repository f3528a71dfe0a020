/* A queue of fixed-size records from one producer thread to one consumer thread. Neither thread ever waits. */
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

/* The caller still owns `storage`. The capacity must be a power of two. */
void ring_init(struct ring *ring, void *storage, size_t record_bytes, size_t capacity);
#define RING_INIT_ON(ring, array) ring_init(ring, array, sizeof((array)[0]), sizeof(array) / sizeof((array)[0]))

/* Producer only. Returns the next record to fill and publish. If the ring is full, counts a drop and returns NULL. */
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

/* Consumer only. Returns the oldest record, which is valid until ring_release, or NULL if the ring is empty. */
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

/* These copy a whole record in or out. ring_push returns false if the ring is full, and ring_pop if it is empty. */
bool ring_push(struct ring *ring, const void *record);
bool ring_pop(struct ring *ring, void *record);

/* Any thread. Returns the number of records dropped since the last call. */
uint32_t ring_take_dropped(struct ring *ring);
