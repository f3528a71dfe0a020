/* A step as it is recorded: the start or end of a zone, with the queries that measure the commands since the previous
 * step. Those commands are the step's "stretch". */
#pragma once

#include "layer/cmdbuf/pass_names.h"

enum query_kind {
	QUERY_TIMESTAMP,
	QUERY_STATISTICS,
	QUERY_HARDWARE,
	QUERY_KIND_COUNT,
};

/* Inside a multiview pass a query takes a slot for each view. */
struct query_span {
	struct query_store *store; /* NULL if there is no query. */
	uint32_t first, count;
};

struct step {
	enum gpu_step_kind kind;
	bool shares_time; /* No timestamp is needed, since no work lies between this step and the last. */
	uint8_t missed;   /* A bit for each query_kind that had work to count, and no query. */
	struct query_span queries[QUERY_KIND_COUNT];
	struct command_counts counts;
	int64_t recording_ns;
	uint64_t pixels;
	union {
		char label[ZONE_NAME_BYTES];
		struct pass_key pass;
	};
};

static inline bool step_opens(enum gpu_step_kind kind)
{
	return kind == STEP_LABEL || kind == STEP_PASS || kind == STEP_QUEUE_LABEL;
}

static inline bool step_closes(enum gpu_step_kind kind)
{
	return kind != STEP_PLAIN && !step_opens(kind);
}

/* Truncates a long name at a UTF-8 character boundary. Accepts a NULL name. */
static inline void step_copy_label(char label[ZONE_NAME_BYTES], const char *name)
{
	size_t length = 0;

	for (; name && name[length] && length < ZONE_NAME_BYTES - 1; length++)
		label[length] = name[length];
	while (length && (name[length] & 0xC0) == 0x80)
		length--;
	label[length] = '\0';
}
