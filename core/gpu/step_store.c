#include "core/gpu/step_store.h"

#include <stdlib.h>
#include <string.h>

#define BATCHES_MAX 8192
#define BYTES_MAX ((size_t)64 << 20)

void step_store_finish(struct step_store *store)
{
	while (store->first) {
		struct kept_batch *kept = store->first;

		store->first = kept->next;
		free(kept);
	}
	*store = (struct step_store){ 0 };
}

/* The steps' counters follow them, and then their names. */
static void copy_steps(struct kept_batch *kept, const struct observed_step *steps, size_t counted)
{
	struct counter_values *values = (struct counter_values *)&kept->steps[kept->batch.step_count];
	char *name = (char *)&values[counted];

	for (size_t i = 0; i < kept->batch.step_count; i++) {
		const struct observed_step *step = &steps[i];
		size_t name_bytes = strlen(step->name) + 1;

		kept->steps[i] = (struct kept_step){ .step = { step->kind, memcpy(name, step->name, name_bytes), step->pixels,
			                                           step->at_ns, step->counts, step->recording_ns, NULL } };
		name += name_bytes;
		if (step->has_counters) {
			*values = step->counters;
			kept->steps[i].step.counters = values++;
		}
	}
}

void step_store_add(struct step_store *store, const struct gpu_batch *batch, const struct observed_step *steps)
{
	size_t counted = 0, bytes = sizeof(struct kept_batch);

	for (size_t i = 0; i < batch->step_count; i++) {
		counted += steps[i].has_counters;
		bytes += sizeof(struct kept_step) + strlen(steps[i].name) + 1;
	}
	bytes += counted * sizeof(struct counter_values);

	struct kept_batch *kept = store->count < BATCHES_MAX && store->bytes + bytes <= BYTES_MAX ? malloc(bytes) : NULL;

	if (!kept)
		return;
	*kept = (struct kept_batch){ .bytes = bytes, .batch = *batch };
	copy_steps(kept, steps, counted);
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
