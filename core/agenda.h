/* Segments, scenes and marks that wait for their frame, since frames are judged some time after they end. Starts
 * zeroed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/note.h"

#define AGENDA_MAX 512

struct agenda {
	size_t count;
	struct agenda_item {
		struct note note;
		int64_t longest_ns; /* Of the marks that this one sums. */
	} items[AGENDA_MAX];
};

/* Marks of one name since `frame_start_ns` are summed, and never take the room that other notes need. False if full. */
bool agenda_add(struct agenda *agenda, const struct note *note, int64_t frame_start_ns);
/* Takes the first mark, or the first segment or scene, from before the time; false if there is none. */
bool agenda_take(struct agenda *agenda, int64_t before_ns, bool mark, struct agenda_item *item);
