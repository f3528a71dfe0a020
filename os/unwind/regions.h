/* What code is loaded where, found without the dynamic loader. One thread. */
#pragma once

#include "os/unwind/cfi.h"
#include "os/unwind/elf_symbols.h"

struct region {
	struct mapping mapping;
	/* It took the place of other code at some moment before this, so earlier samples may be of either. */
	int64_t sure_from_ns;
	int64_t checked_ns;
	bool is_opened, is_stale;
	/* NULL for code in no ELF file. */
	struct image *image;
	struct cfi *cfi;
	struct elf_symbols *symbols;
	uint32_t module; /* For the caller's use. */
};

/* Starts zeroed. */
struct regions {
	struct region **sorted;
	size_t count;
	int64_t listed_ns;
	/* Goes up when a region that had been found is freed. */
	uint32_t removals;
};

void regions_clear(struct regions *regions);

/* The region that holds an address, as at `sampled_ns` or later; NULL if none does. May free others. */
struct region *regions_find(struct regions *regions, uintptr_t address, int64_t sampled_ns);
/* The same, from the list as it stands, for an address that is only a guess. */
bool regions_hold(const struct regions *regions, uintptr_t address);
