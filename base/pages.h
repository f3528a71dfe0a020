/* Room for a large table, asked for only when its feature is on: a 32-bit game has few addresses to spare. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

/* Zeroed, aligned to a page, and never given back. A page takes memory once it is touched. NULL if there is no room. */
static inline void *pages_reserve(size_t size_bytes)
{
	void *pages = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return pages == MAP_FAILED ? NULL : pages;
}
