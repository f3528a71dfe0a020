/* Carries each frame's command counts from the game's submits to the analyzer. */
#pragma once

#include "core/input/commands.h"
#include "layer/cmdbuf/buffer_list.h"

/* The counts of one submit. Starts zeroed. It is summed before the call, since the buffers may be reset after. */
struct submitted_counts {
	struct command_counts counts;
	bool lacks_some;
};

/* Called on the game's threads, and only with `counts`. */
void counts_sum_buffers(struct submitted_counts *sum, const struct buffer_list *list);
void counts_add_submit(const struct submitted_counts *sum);
void counts_end_frame(int64_t present_at_ns);

/* Called on the analyzer thread. Takes the oldest frame's totals, or returns false. Incomplete frames are left out. */
bool counts_take(int64_t *at_ns, struct command_totals *totals);
