/* A number for each of many short-lived handles, in fixed memory. Any thread, and no lock. Where the table is crowded
 * a note is not kept, so it suits only what may be missing. Starts zeroed. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define HANDLE_NOTES_BITS 13

struct handle_notes {
	struct handle_note {
		_Atomic uint64_t handle;
		_Atomic uint64_t value;
	} notes[1 << HANDLE_NOTES_BITS];
};

/* False if there was no room. */
bool handle_notes_set(struct handle_notes *table, uint64_t handle, uint64_t value);
/* These give 0 if there is no note. */
uint64_t handle_notes_get(struct handle_notes *table, uint64_t handle);
uint64_t handle_notes_take(struct handle_notes *table, uint64_t handle);
