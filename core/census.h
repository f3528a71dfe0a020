/* What the game holds, counted now and then, and what of it has grown. Plain values, as findings are. */
#pragma once

#include "core/findings.h"

#define CENSUS_NAME_BYTES 64
#define CENSUS_ITEMS_MAX 192
#define CENSUS_GROWN_MAX 16

struct census_item {
	char name[CENSUS_NAME_BYTES]; /* Plain text that stands alone: "sockets", "VkImage objects", "anonymous RAM". */
	bool is_bytes;
	int64_t value;
};

struct census {
	int64_t t_ns;
	size_t count;
	struct census_item items[CENSUS_ITEMS_MAX];
};

struct census_growth {
	char name[CENSUS_NAME_BYTES];
	bool is_bytes;
	int64_t from, to;
};

/* Largest first. */
struct census_ranking {
	int64_t t_ns, since_t_ns;
	size_t count;
	struct census_growth grown[CENSUS_GROWN_MAX];
};

/* Adds to the item of that name, which is made if it is new and there is room. The name may be untrusted. */
void census_add(struct census *census, const char *name, bool is_bytes, int64_t value);
