/* A number for each of many short-lived handles. Any thread, and no lock, but one thread at a time for each handle.
 * Starts zeroed.
 *
 * A table is filled in one of two ways. With handle_notes_set its memory is fixed, and a note that finds no room is not
 * kept. With handle_notes_add it grows to hold over 500,000 notes, and knows whether any is missing. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define HANDLE_NOTES_BITS 13
#define HANDLE_NOTES_OVERFLOWS 6

struct handle_notes {
	struct handle_note {
		_Atomic uint64_t handle;
		_Atomic uint64_t value;
	} notes[1 << HANDLE_NOTES_BITS];
	/* Each array takes the notes that found no room in those before. NULL until the first such note. */
	_Atomic(struct handle_note *) overflows[HANDLE_NOTES_OVERFLOWS];
	_Atomic uint32_t missing; /* Handles that handle_notes_add could not keep, and that have not been taken. */
};

/* False if there was no room. */
bool handle_notes_set(struct handle_notes *table, uint64_t handle, uint64_t value);
/* For a hook that creates an object, since it may map memory. False if there was no room. */
bool handle_notes_add(struct handle_notes *table, uint64_t handle, uint64_t value);
/* Frees what handle_notes_add has mapped, once no other thread can reach the table. */
void handle_notes_finish(struct handle_notes *table);

/* Does nothing if there is no note. */
void handle_notes_replace(struct handle_notes *table, uint64_t handle, uint64_t value);
/* These give 0 if there is no note. */
uint64_t handle_notes_get(struct handle_notes *table, uint64_t handle);
uint64_t handle_notes_take(struct handle_notes *table, uint64_t handle);
/* Of all the values. It reads the whole table, so it is not for a hook. */
uint64_t handle_notes_sum(struct handle_notes *table);
