/* The command counts of each present, which wait here until their frame is judged. Starts zeroed. */
#pragma once

#include "core/frames/pending.h"
#include "core/gpu/gpu_totals.h"

struct command_log {
	size_t first, count;
	struct {
		int64_t at_ns;
		struct command_totals commands;
	} entries[PENDING_FRAMES_MAX]; /* A ring. */
};

/* Call in order of time. When the log is full, the commands are added to the newest entry. */
void command_log_add(struct command_log *log, int64_t at_ns, const struct command_totals *commands);
/* Adds the commands in `span` to `totals`, and drops all entries up to the span's end. */
void command_log_take(struct command_log *log, struct interval span, struct gpu_totals *totals);
