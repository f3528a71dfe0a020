/* This process's memory, as the kernel lists it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mapping {
	uintptr_t start, end;
	uint64_t file_offset, inode;
	uintptr_t header; /* Where the file's first bytes are mapped; 0 if they are not, or there is no file. */
	const char *path; /* Valid during the visit. */
	bool is_code;
};

/* In order of address, until a visit gives false. Any thread; allocates nothing and takes no lock. */
void maps_visit(bool (*visit)(void *context, const struct mapping *mapping), void *context);
