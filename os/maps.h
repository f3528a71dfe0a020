/* This process's memory, as the kernel lists it. */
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

/* In order of address, until a visit gives false. Any thread; allocates nothing and takes no lock. */
void maps_visit(bool (*visit)(void *context, const struct mapping *mapping), void *context);

/* Copies this process's memory without faulting. Returns false if any of the bytes cannot be read. Any thread. */
bool maps_read(void *to, uintptr_t address, size_t bytes);
