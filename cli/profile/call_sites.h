/* The place in a stack that a programmer would look for: the innermost outside the language's own libraries. */
#pragma once

#include "cli/profile/profile.h"
#include "cli/profile/sums.h"

/* Of C, C++ or Rust, also where it is inlined or instantiated in the game. */
bool sites_is_library(const struct profile *profile, const struct code_frame *frame);
/* Its place among the frames; 0 if all are the libraries'. */
size_t sites_find(const struct profile *profile, const struct code_frame *const *frames, size_t count);
/* Of a node, which may be 0. */
const struct code_frame *sites_of(const struct profile *profile, uint32_t node);

/* { function, module, file, line, inlined }, which the caller owns. The last three may be absent. */
json_t *sites_pack(const struct profile *profile, const struct code_frame *frame);
/* The names on a node's stack, innermost first, as an array that the caller owns. */
json_t *sites_pack_stack(const struct profile *profile, uint32_t node);

/* Numbers from 0 for the lines of functions. Starts zeroed. */
struct sites {
	struct sums numbers;
	struct code_frame *at;
	size_t count;
};

uint32_t sites_number(struct sites *sites, const struct code_frame *frame);
void sites_finish(struct sites *sites);
