/* Stretches of code that can be found by an address. Starts zeroed, and the owner frees `at`. */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

struct extent {
	uint64_t start, end;
	union {
		const char *symbol; /* The ELF file owns it. */
		size_t index;       /* Into a list of the owner's. */
	};
	int rank; /* Of several with one start, the highest is found. */
};

struct extents {
	struct extent *at;
	size_t count;
};

void extents_sort(struct extents *extents);
/* Once sorted. NULL if none holds the address. */
const struct extent *extents_find(const struct extents *extents, uint64_t address);

/* Copies up to `most` bytes from the loaded segment that holds the address and has all the PF_ `flags`. Returns their
 * count. Segments are used because a file keeps them when its section headers are stripped. */
size_t extents_read(Elf *elf, uint32_t flags, uint64_t address, void *into, size_t most);

/* Each accepts NULL for the file. The first adds the functions of the tables of a type, SHT_SYMTAB or SHT_DYNSYM. */
void extents_add_symbols(struct extents *extents, Elf *elf, uint32_t table_type);
/* The function around an address by the call frame information, which stripping leaves in. */
bool extents_find_unnamed(Elf *elf, uint64_t address, struct extent *found);
