/* A function's instructions, each with the selected samples that fell on it. Memory that runs out ends the command. */
#pragma once

#include "cli/annotate/cost.h"
#include "cli/annotate/disassembly.h"

/* No further range of code is begun after this many instructions were read. The busiest are read first. */
#define LISTING_READ_MAX 200000

struct listing_row {
	struct instruction instruction;
	const struct location *location;
	size_t depth;      /* The index of the function's frame. Earlier frames are inlined into it. */
	bool starts_range; /* The instruction does not directly follow the previous row's. */
	struct cost cost;
};

struct listing {
	const struct profile *profile;
	uint32_t function, module;
	struct disassembly *disassembly;
	struct listing_row *rows; /* Grouped by range of code, the busiest range first. */
	size_t *by_address;       /* Indexes into `rows`, by rising address. */
	size_t count;
	struct cost cost;
	uint64_t selected; /* The running samples of all functions. */
	uint64_t unlisted; /* The samples in cost.total that fell on no row. */
};

/* `stacks` is from cost_of_stacks. Returns false with a sentence added to `problem`. Call listing_finish either way. */
bool listing_make(struct listing *listing, const struct profile *profile, const struct cost *stacks, uint32_t function,
                  bool att_syntax, struct text *problem);
void listing_finish(struct listing *listing);

/* The row whose instruction covers the address, or NULL. */
struct listing_row *listing_find(const struct listing *listing, uint64_t address);
