/* The parts of a run by which the page can choose samples. Time is cut evenly, and at the ends of segments. Each
 * stretch has a slice for its ordinary frames, its slow frames and its time outside frames; the longest slow frames
 * have a slice each. */
#pragma once

#include "cli/profile/profile.h"
#include "cli/profile/sums.h"

struct slices {
	int64_t *edges_ns; /* Rising, and at least two. */
	size_t edge_count;
	struct slice *at;
	size_t count;
	struct sums of_frame;
	/* All of the time, in order. A piece lasts until the next, and the last only marks the end. */
	struct slice_piece {
		int64_t from_ns;
		uint32_t slice;
	} * pieces;
	size_t piece_count;
};

/* `segments` are { from, to }, in seconds. */
void slices_init(struct slices *slices, const struct profile *profile, const json_t *segments, size_t stretches,
                 size_t single_frames);
void slices_finish(struct slices *slices);

uint32_t slices_of_running(struct slices *slices, const struct placed_sample *sample);
/* Returns the index of the piece that holds a time, or else of the nearest piece. */
size_t slices_piece_at(const struct slices *slices, int64_t t_ns);
/* Returns a new object for page/samples.js. */
json_t *slices_pack(const struct slices *slices);
