#include "layer/handle_notes.h"

#include <stddef.h>

#include "base/macros.h"

#define PROBES 16

static struct handle_note *probe(struct handle_notes *table, uint64_t handle, size_t step)
{
	size_t home = (handle * UINT64_C(0x9E3779B97F4A7C15)) >> (64 - HANDLE_NOTES_BITS);

	return &table->notes[(home + step) % COUNT_OF(table->notes)];
}

static struct handle_note *find(struct handle_notes *table, uint64_t handle)
{
	for (size_t step = 0; handle && step < PROBES; step++) {
		struct handle_note *note = probe(table, handle, step);

		if (atomic_load_explicit(&note->handle, memory_order_relaxed) == handle)
			return note;
	}
	return NULL;
}

bool handle_notes_set(struct handle_notes *table, uint64_t handle, uint64_t value)
{
	struct handle_note *note = find(table, handle);

	for (size_t step = 0; !note && handle && step < PROBES; step++) {
		uint64_t none = 0;

		if (atomic_compare_exchange_strong(&probe(table, handle, step)->handle, &none, handle))
			note = probe(table, handle, step);
	}
	if (note)
		atomic_store_explicit(&note->value, value, memory_order_relaxed);
	return note != NULL;
}

uint64_t handle_notes_get(struct handle_notes *table, uint64_t handle)
{
	struct handle_note *note = find(table, handle);

	return note ? atomic_load_explicit(&note->value, memory_order_relaxed) : 0;
}

uint64_t handle_notes_take(struct handle_notes *table, uint64_t handle)
{
	struct handle_note *note = find(table, handle);

	if (!note)
		return 0;

	uint64_t value = atomic_exchange(&note->value, 0);

	atomic_store(&note->handle, 0);
	return value;
}
