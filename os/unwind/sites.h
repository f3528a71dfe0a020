/* All that is known of an address in code, worked out once. One thread. */
#pragma once

#include "os/unwind/regions.h"
#include "os/unwind/stacks.h"

struct site {
	uintptr_t address;
	struct region *region;
	uint32_t next_in_bucket;
	bool ends_call;        /* It is the last byte of a call instruction. */
	int32_t call_distance; /* From the byte after it to the callee; 0 if that is not fixed. */
	/* From the stack pointer to the caller's, where the rule wants a frame pointer: 0 until asked for, or ABSENT. */
	int32_t frame_bytes;
	struct frame_rule rule;
	struct stack_node node;
};

struct sites;

struct sites *sites_create(struct stacks *stacks);
/* Accepts NULL. */
void sites_destroy(struct sites *sites);

/* NULL unless code is known to have been there at that time. A site lasts until sites_epoch changes. */
struct site *sites_find(struct sites *sites, uintptr_t address, int64_t sampled_ns);
uint32_t sites_epoch(const struct sites *sites);
/* A quick test of an address that is only a guess. */
bool sites_is_code(const struct sites *sites, uintptr_t address);
/* A site's frame_bytes, from its function's instructions. */
int32_t sites_frame_bytes(struct site *site);
