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

/* Each accepts NULL for the file. The first adds the functions of the tables of a type, SHT_SYMTAB or SHT_DYNSYM. */
void extents_add_symbols(struct extents *extents, Elf *elf, uint32_t table_type);
/* The function around an address by the call frame information, which stripping leaves in. */
bool extents_find_unnamed(Elf *elf, uint64_t address, struct extent *found);
