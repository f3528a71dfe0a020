/* Finds the function that accounts for most of a set of weighted stacks. Usual time has a negative weight. */
#pragma once

#include "base/array.h"
#include "core/input/sample.h"

#define GROWTH_FUNCTIONS_MAX 1024

struct weighted_stack {
	uint32_t stack;
	bool is_wait;
	float ns; /* Negative for usual time, which must be added last. */
};

struct growth_totals {
	uint64_t key;
	uint32_t module;
	uint32_t last_counted; /* One more than the last stack's place in the list; 0 for a free slot. */
	float net_ns, gross_ns, depth_ns;
};

/* Starts zeroed, but for the table. */
struct stack_growth {
	const struct stack_table *table;
	ARRAY_OF(struct weighted_stack) stacks;
	size_t totals_count;
	struct growth_totals totals[2 * GROWTH_FUNCTIONS_MAX];
};

struct grown_stack {
	uint32_t stack;       /* 0 if there is none. */
	const char *function; /* For a wait, a Vulkan call or the C library, the calling function. */
};

void stack_growth_add(struct stack_growth *growth, uint32_t stack, bool is_wait, float ns);
/* Returns the stack that grew most, if it grew by `least_ns`. Empties the set. */
struct grown_stack stack_growth_find(struct stack_growth *growth, float least_ns);
