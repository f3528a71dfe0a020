/* The commands that the game records, counted as they are executed. */
#pragma once

#include <stdint.h>

enum command_kind {
	COMMAND_DRAW,
	COMMAND_DISPATCH, /* Ray tracing too. */
	COMMAND_BIND,
	COMMAND_TRANSFER, /* Copies, blits, resolves, fills and clears. */
	COMMAND_BARRIER,
	COMMAND_KIND_COUNT,
};

struct command_counts {
	uint64_t of[COMMAND_KIND_COUNT];
	uint64_t uploaded_bytes;
};

/* What was submitted, and what was recorded, in a stretch of time. */
struct command_totals {
	struct command_counts counts;
	uint64_t submits;
	/* The recording threads' CPU time between beginning and ending their buffers. */
	int64_t recording_ns;
	/* With `trace`: the time inside the calls of each kind, and the slowest call, whose name is a literal or NULL. */
	int64_t inside_ns[COMMAND_KIND_COUNT];
	int64_t slowest_ns;
	const char *slowest;
};

static inline void command_counts_add(struct command_counts *sum, const struct command_counts *more)
{
	for (int kind = 0; kind < COMMAND_KIND_COUNT; kind++)
		sum->of[kind] += more->of[kind];
	sum->uploaded_bytes += more->uploaded_bytes;
}
