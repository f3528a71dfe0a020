#include "core/gpu/step_store.h"

#include <stdlib.h>
#include <string.h>

#define BATCHES_MAX 8192
#define BYTES_MAX ((size_t)64 << 20)
/* A character more than a zone keeps, so that the tree can cut between characters. */
#define NAME_BYTES_MAX (ZONE_NAME_BYTES + 4)

void step_store_finish(struct step_store *store)
{
	while (store->first) {
		struct kept_batch *kept = store->first;

		store->first = kept->next;
		free(kept);
	}
	*store = (struct step_store){ 0 };
}

static size_t name_length(const struct gpu_step *step)
{
	return step->name ? strnlen(step->name, NAME_BYTES_MAX) : 0;
}

/* The steps' counters follow them, and then their names. */
static void copy_steps(struct kept_batch *kept, const struct gpu_step *steps, size_t counted)
{
	struct counter_values *values = (struct counter_values *)&kept->steps[kept->batch.step_count];
	char *name = (char *)&values[counted];

	for (size_t i = 0; i < kept->batch.step_count; i++) {
		size_t length = name_length(&steps[i]);

		kept->steps[i] = (struct kept_step){ .step = steps[i] };
		kept->steps[i].step.name = memcpy(name, steps[i].name ? steps[i].name : "", length);
		name[length] = '\0';
		name += length + 1;
		if (steps[i].counters) {
			*values = *steps[i].counters;
			kept->steps[i].step.counters = values++;
		}
	}
}

void step_store_add(struct step_store *store, const struct gpu_batch *batch)
{
	size_t counted = 0, bytes = sizeof(struct kept_batch);

	for (size_t i = 0; i < batch->step_count; i++) {
		counted += batch->steps[i].counters != NULL;
		bytes += sizeof(struct kept_step) + name_length(&batch->steps[i]) + 1;
	}
	bytes += counted * sizeof(struct counter_values);

	struct kept_batch *kept = store->count < BATCHES_MAX && store->bytes + bytes <= BYTES_MAX ? malloc(bytes) : NULL;

	if (!kept)
		return;
	*kept = (struct kept_batch){ .bytes = bytes, .batch = *batch };
	kept->batch.steps = NULL;
	copy_steps(kept, batch->steps, counted);
	*(store->last ? &store->last->next : &store->first) = kept;
	store->last = kept;
	store->count++;
	store->bytes += bytes;
}

void step_store_forget(struct step_store *store, uint32_t number)
{
	store->last = NULL;
	for (struct kept_batch **link = &store->first; *link;) {
		struct kept_batch *kept = *link;

		if ((int32_t)(kept->batch.number - number) > 0) {
			store->last = kept;
			link = &kept->next;
			continue;
		}
		*link = kept->next;
		store->count--;
		store->bytes -= kept->bytes;
		free(kept);
	}
}
