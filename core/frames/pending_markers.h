/* Segments, scenes and marks that wait for their frame, since frames are judged some time after they end. Starts
 * zeroed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/input/note.h"

#define PENDING_MARKERS_MAX 512

struct pending_markers {
	size_t count;
	struct pending_marker {
		struct note note;
		int64_t longest_ns; /* The longest of the marks summed in this item. */
	} items[PENDING_MARKERS_MAX];
};

/* Sums marks of one name since `frame_start_ns`. Some room is reserved for other notes. Returns false if full. */
bool pending_markers_add(struct pending_markers *markers, const struct note *note, int64_t frame_start_ns);
/* Removes the first mark (or else segment or scene) from before the time. Returns false if there is none. */
bool pending_markers_take(struct pending_markers *markers, int64_t before_ns, bool mark, struct pending_marker *item);
