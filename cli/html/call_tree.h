/* A run's stacks as one tree of functions, cut to a size that a page can hold. */
#pragma once

#include "cli/profile/profile.h"
#include "cli/profile/sums.h"

/* A call is a function under one chain of callers. Calls are numbered from 1, after their callers; 0 is the root. */
struct call_tree {
	const struct profile *profile;
	struct sums all; /* By caller, and by twice the function plus 1 if it is inlined. */
	uint32_t *of_node;
	uint32_t *ranked; /* The heaviest first, and none before its caller. */

	struct sums kept;  /* Keyed as `all`. Function 0 stands for the calls that were left out under a caller. */
	uint32_t *kept_as; /* For each call in `all`, its number in `kept`. */
};

void call_tree_init(struct call_tree *calls, const struct profile *profile);
void call_tree_finish(struct call_tree *calls);

/* Keeps the heaviest calls, up to `most`, and discards any earlier choice. */
void call_tree_keep(struct call_tree *calls, size_t most);
uint32_t call_tree_kept_at(const struct call_tree *calls, uint32_t node);
/* Returns the kept calls as a new object, for page/samples.js. */
json_t *call_tree_pack(const struct call_tree *calls);
