/* The debug names that the game gave its most recent pipelines. Any thread, and none waits. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define PIPELINE_NAME_BITS 10

/* A name is wanted within moments of the compile, so a newer one may take its place. Whoever finds an entry busy does
 * without. Starts zeroed. */
struct pipeline_names {
	struct pipeline_name {
		atomic_flag busy;
		uint64_t pipeline;
		char name[112];
	} of[1 << PIPELINE_NAME_BITS];
};

/* A NULL name forgets it. */
void pipeline_name_set(struct pipeline_names *names, uint64_t pipeline, const char *name);
/* Writes the name as plain text, or nothing if there is none. */
void pipeline_name_get(struct pipeline_names *names, uint64_t pipeline, char *name, size_t capacity);
