/* The debug names that the game gave its most recent pipelines. Any thread, and none waits. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define PIPELINE_NAME_BITS 10

/* A name is needed only just after its compile, so a newer name may replace it. A thread that finds an entry busy skips
 * it. Starts zeroed. */
struct pipeline_names {
	struct pipeline_name {
		atomic_flag busy;
		uint64_t pipeline;
		char name[112];
	} of[1 << PIPELINE_NAME_BITS];
};

/* A NULL name removes the pipeline's entry. */
void pipeline_name_set(struct pipeline_names *names, uint64_t pipeline, const char *name);
/* Writes the name as plain text, or nothing if there is none. */
void pipeline_name_get(struct pipeline_names *names, uint64_t pipeline, char *name, size_t capacity);
