/* The queues that carry notes from any of the game's threads to api_take_note. Nothing here waits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/input/note.h"

/* Copies the note, with that text in place of its own. False if the queue for its kind is full: it is dropped. */
bool api_notes_push(const struct note *note, const char *text);
void api_count_drop(void);

/* Cuts between characters, and reads no further than it copies. NULL is empty. */
void api_copy_text(char *buffer, size_t capacity, const char *text);
