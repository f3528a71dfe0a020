/* Lists this process's memory mappings, and reads its memory safely. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
	uintptr_t start, end;
	uint64_t file_offset, inode;
	uintptr_t header; /* Where the file's first bytes are mapped; 0 if they are not, or there is no file. */
	const char *path; /* Valid during the visit. */
	bool is_code;
};

/* Visits the mappings in address order until `visit` returns false. Any thread; it neither allocates nor locks. */
void maps_visit(bool (*visit)(void *context, const struct mapping *mapping), void *context);

/* Copies this process's memory without faulting. Returns false if any of the bytes cannot be read. Any thread. */
bool maps_read(void *to, uintptr_t address, size_t bytes);
