/* Address ranges of code, searchable by address. Starts zeroed, and the owner frees `at`. */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

struct extent {
	uint64_t start, end;
	union {
		const char *symbol; /* The ELF file owns it. */
		size_t index;       /* An index into an array that the owner keeps. */
	};
	int rank; /* Of extents with the same start, the highest rank is found. */
};

struct extents {
	struct extent *at;
	size_t count;
};

void extents_sort(struct extents *extents);
/* The extents must be sorted. Returns NULL if none holds the address. */
const struct extent *extents_find(const struct extents *extents, uint64_t address);

/* Copies up to `most` bytes from the loaded segment that holds the address and has all the PF_ `flags`. Returns their
 * count. Segments are used because a file keeps them when its section headers are stripped. */
size_t extents_read(Elf *elf, uint32_t flags, uint64_t address, void *into, size_t most);

/* Adds the functions in the symbol tables of one type, SHT_SYMTAB or SHT_DYNSYM. `elf` may be NULL. */
void extents_add_symbols(struct extents *extents, Elf *elf, uint32_t table_type);
/* Finds the function around an address from .eh_frame, which stripping keeps. `elf` may be NULL. */
bool extents_find_unnamed(Elf *elf, uint64_t address, struct extent *found);
