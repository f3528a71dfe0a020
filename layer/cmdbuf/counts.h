/* Each frame's command counts, from the game's submits to the analyzer. */
#pragma once

#include "core/input/commands.h"
#include "layer/cmdbuf/buffer_list.h"

/* What one call submits. It is summed before the call, after which another thread may reset the buffers. */
struct submitted_counts {
	struct command_counts counts;
	bool lacks_some;
};

/* The game's threads, and only with `counts`. */
void counts_sum_buffers(struct submitted_counts *sum, const struct buffer_list *list);
void counts_add_submit(const struct submitted_counts *sum);
void counts_end_frame(int64_t present_at_ns);

/* The analyzer. The oldest tally that waits; false if there is none. A frame whose counts are not whole has none. */
bool counts_take(int64_t *at_ns, struct command_totals *totals);
