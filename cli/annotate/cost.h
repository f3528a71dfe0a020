/* What was sampled at an instruction, a line or a function. */
#pragma once

#include "cli/profile/profile.h"

/* Starts zeroed. */
struct cost {
	uint64_t self, total, waits;
	int64_t waited_ns;
	uint64_t events[CPU_EVENT_COUNT]; /* Counted over the samples in `self`. */
	json_t *callees;                  /* Sample counts by the callee's name; NULL if there are none. */
};

void cost_finish(struct cost *cost);

/* Returns, for each node, the cost of the selected samples whose stack ends there. The caller frees the array, which
 * serves for any number of functions. */
struct cost *cost_of_stacks(const struct profile *profile);

bool cost_is_any(const struct cost *cost);
void cost_add(struct cost *sum, const struct cost *cost);
void cost_add_callee(struct cost *cost, const char *name, uint64_t samples);

/* Sets the cost's nonzero fields in an object of the annotation. */
void cost_pack(json_t *object, const struct cost *cost);
/* Sorts an array of objects by the integer `key`, highest first. The sort is stable. */
void cost_sort(json_t *objects, const char *key);
