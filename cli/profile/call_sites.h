/* A stack's call site: its innermost frame outside the language's standard libraries. */
#pragma once

#include "cli/profile/profile.h"
#include "cli/profile/sums.h"

/* Whether the frame is in the C, C++ or Rust library, even if inlined or instantiated in the game. */
bool call_sites_is_library(const struct profile *profile, const struct code_frame *frame);
/* Returns the index of the call site, or 0 if all the frames are in standard libraries. */
size_t call_sites_find(const struct profile *profile, const struct code_frame *const *frames, size_t count);
/* Returns the call site of a node's stack. The node may be 0. */
const struct code_frame *call_sites_of(const struct profile *profile, uint32_t node);

/* Returns a new { function, module, file, line, inlined }. The last three fields may be absent. */
json_t *call_sites_pack(const struct profile *profile, const struct code_frame *frame);
/* Returns a new array of the function names on a node's stack, innermost first. */
json_t *call_sites_pack_stack(const struct profile *profile, uint32_t node);

/* Gives each distinct pair of function and line a number, which is its index in `at`. Starts zeroed. */
struct call_sites {
	struct sums numbers;
	struct code_frame *at;
	size_t count;
};

uint32_t call_sites_number(struct call_sites *sites, const struct code_frame *frame);
void call_sites_finish(struct call_sites *sites);
