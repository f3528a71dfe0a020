/* A selection with its names looked up in one run. */
#pragma once

#include "cli/profile/selection.h"
#include "recording/samples.h"

struct profile_filter {
	bool only_slow;
	uint64_t frame;
	struct range *ranges;
	size_t range_count;
	int32_t *tids; /* NULL for any thread. */
	size_t tid_count;
	bool *zones; /* By zone number; NULL for any zone. */
};

/* Returns false, and adds to `problem`, if the selection names something that the run lacks. Finish it either way. */
bool filter_init(struct profile_filter *filter, const struct selection *selection, const struct loaded_run *run,
                 const struct samples *samples, struct text *problem);
void filter_finish(struct profile_filter *filter);

/* A selection has two parts: which frames, and the context, which is the threads, zones and times. */
bool filter_takes_frame(const struct profile_filter *filter, const struct placed_sample *sample);
bool filter_takes_context(const struct profile_filter *filter, const struct placed_sample *sample);
/* These count the frames that pass the whole selection, and those that pass its context alone. */
double filter_count_frames(const struct profile_filter *filter, const struct sampled_frames *frames);
double filter_count_in_context(const struct profile_filter *filter, const struct sampled_frames *frames);
