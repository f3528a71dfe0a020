/* What submitted work will signal on timeline semaphores. Any thread, and no lock. Starts zeroed.
 *
 * Semaphores share places, and nothing is forgotten. So a signal may be taken for submitted when it was not, but never
 * the reverse. */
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
