#include "session/intake/presents.h"

#include <stdatomic.h>

#define CAPACITY 2048

/* A cell is ready to be read when its turn is its place in the queue plus one. */
static struct cell {
	_Atomic uint32_t turn;
	struct present present;
} cells[CAPACITY];
static _Atomic uint32_t claimed, released, lost;
static _Atomic(struct eventcount *) sleeper;

void presents_push(const struct present *present)
{
	uint32_t place = claimed;

	do {
		if ((int32_t)(place - released) >= CAPACITY) {
			lost++;
			return;
		}
	} while (!atomic_compare_exchange_weak(&claimed, &place, place + 1));

	struct cell *cell = &cells[place % CAPACITY];

	cell->present = *present;
	cell->present.lost = lost ? atomic_exchange(&lost, 0) : 0;
	atomic_store_explicit(&cell->turn, place + 1, memory_order_release);

	struct eventcount *wakeup = sleeper ? atomic_exchange(&sleeper, NULL) : NULL;

	if (wakeup)
		eventcount_notify(wakeup);
}

void presents_notify_at_next(struct eventcount *wakeup)
{
	sleeper = wakeup;
	/* One may have come meanwhile. */
	if (presents_peek())
		eventcount_notify(wakeup);
}

uint32_t presents_count(void)
{
	return atomic_load_explicit(&claimed, memory_order_relaxed);
}

const struct present *presents_peek(void)
{
	uint32_t place = released;
	struct cell *cell = &cells[place % CAPACITY];

	return atomic_load_explicit(&cell->turn, memory_order_acquire) == place + 1 ? &cell->present : NULL;
}

void presents_release(void)
{
	atomic_store_explicit(&released, released + 1, memory_order_release);
}
