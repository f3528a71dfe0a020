/* All that is known of an address in code, worked out once. One thread. */
#pragma once

#include "os/unwind/regions.h"
#include "os/unwind/stacks.h"

struct site {
	uintptr_t address;
	struct region *region;
	uint32_t next_in_bucket;
	/* These are worked out when first asked for. */
	bool is_decoded, ends_call;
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
/* The same, for the byte before a supposed return address. */
struct site *sites_find_caller(struct sites *sites, uintptr_t address, int64_t sampled_ns);
uint32_t sites_epoch(const struct sites *sites);
/* A quick test of an address that is only a guess. */
bool sites_is_code(const struct sites *sites, uintptr_t address);

/* Whether the site is the last byte of a call. */
bool sites_ends_call(struct site *site);
/* From the stack pointer to the caller's, in a function with a frame pointer; ABSENT unless it never varies. */
int32_t sites_frame_bytes(struct site *site);
