/* Copies of GPU batches with their steps, which wait here until their frames are judged. Starts zeroed. */
#pragma once

#include "core/input/observation.h"

struct kept_step {
	struct gpu_step step;
	/* Scratch space for step_walk.c. */
	struct kept_step *outer;
	bool is_ignored;
};

struct kept_batch {
	struct kept_batch *next;
	size_t bytes;
	struct gpu_batch batch;  /* Its `steps` is NULL. */
	bool is_read, has_spans; /* Scratch space for step_walk.c. */
	struct kept_step steps[];
};

struct step_store {
	struct kept_batch *first, *last; /* In order of arrival. */
	size_t count, bytes;
};

void step_store_finish(struct step_store *store);

/* `steps` has `batch->step_count` items. The batch is dropped if there is no room or memory. */
void step_store_add(struct step_store *store, const struct gpu_batch *batch, const struct observed_step *steps);
/* Frees the batches with that number or an earlier one. */
void step_store_forget(struct step_store *store, uint32_t number);
