/* What was sampled at an instruction, a line or a function. */
#pragma once

#include "cli/profile/profile.h"

/* Starts zeroed. */
struct cost {
	uint64_t self, total, waits;
	int64_t waited_ns;
	uint64_t events[CPU_EVENT_COUNT]; /* Of the samples in `self`. */
	json_t *callees;                  /* Samples by name; NULL for none. */
};

void cost_finish(struct cost *cost);

/* Reads the selected samples once, for any number of functions. The caller frees the result, which has for each node
 * the cost of the stacks that end in it. */
struct cost *cost_of_stacks(const struct profile *profile);

bool cost_is_any(const struct cost *cost);
void cost_add(struct cost *sum, const struct cost *cost);
void cost_add_callee(struct cost *cost, const char *name, uint64_t samples);

/* Sets the fields that are not 0 in an object of the annotation. */
void cost_pack(json_t *object, const struct cost *cost);
/* Sorts an array of such objects, with the highest count under the key first, and equals in their old order. */
void cost_sort(json_t *objects, const char *key);
