/* What the game holds, counted now and then, and what of it has grown. Plain values, as findings are. */
#pragma once

#include "core/findings.h"

#define RESOURCE_NAME_BYTES 64
#define RESOURCE_COUNTS_MAX 192
#define RESOURCES_GROWN_MAX 16

struct resource_count {
	char name[RESOURCE_NAME_BYTES]; /* Plain text that stands alone: "sockets", "VkImage objects", "anonymous RAM". */
	bool is_bytes;
	int64_t value;
};

struct resource_counts {
	int64_t t_ns;
	size_t count;
	struct resource_count items[RESOURCE_COUNTS_MAX];
};

struct resource_growth {
	char name[RESOURCE_NAME_BYTES];
	bool is_bytes;
	int64_t from, to;
};

/* Largest first. */
struct resource_ranking {
	int64_t t_ns, since_t_ns;
	size_t count;
	struct resource_growth grown[RESOURCES_GROWN_MAX];
};

/* Adds to the item of that name, which is made if it is new and there is room. The name may be untrusted. */
void resource_counts_add(struct resource_counts *counts, const char *name, bool is_bytes, int64_t value);
