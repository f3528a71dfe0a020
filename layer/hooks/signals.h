/* The values that submitted work will signal on timeline semaphores. Any thread, with no lock. Starts zeroed.
 *
 * Semaphores share slots, and values are never removed. So signals_has may wrongly return true, but it never wrongly
 * returns false. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "base/hash.h"
#include "layer/newer_vulkan.h"

#define SIGNALS_BITS 9

struct signals {
	_Atomic uint64_t highest[1 << SIGNALS_BITS];
};

static inline _Atomic uint64_t *signals_slot(struct signals *signals, VkSemaphore semaphore)
{
	return &signals->highest[hash_to_bits(HANDLE_BITS(semaphore), SIGNALS_BITS)];
}

static inline void signals_add(struct signals *signals, VkSemaphore semaphore, uint64_t value)
{
	_Atomic uint64_t *slot = signals_slot(signals, semaphore);
	uint64_t highest = *slot;

	while (highest < value && !atomic_compare_exchange_weak(slot, &highest, value)) {
	}
}

static inline bool signals_has(struct signals *signals, VkSemaphore semaphore, uint64_t value)
{
	return *signals_slot(signals, semaphore) >= value;
}
