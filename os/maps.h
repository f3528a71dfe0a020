/* The executable part of this process's memory, as the kernel lists it. */
#pragma once

#include <stdint.h>

struct code_mapping {
	uintptr_t start, end;
	uint64_t file_offset, inode;
	uintptr_t header; /* Where the file's first bytes are mapped; 0 if they are not, or there is no file. */
	const char *path; /* Valid during the visit. */
};

/* In order of address. */
void maps_visit_code(void (*visit)(void *context, const struct code_mapping *mapping), void *context);
