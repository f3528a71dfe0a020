/* Memory for a large table that may stay almost empty. */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>

/* AddressSanitizer checks only its own heap, and its leak check does not scan other mappings for pointers. */
#ifdef __SANITIZE_ADDRESS__
#define SPARSE_USES_HEAP 1
#else
#define SPARSE_USES_HEAP 0
#endif

/* Returns zeroed memory, or NULL. Unlike with calloc, each small page becomes resident only when it is touched. */
static inline void *sparse_create(size_t bytes)
{
	if (SPARSE_USES_HEAP)
		return calloc(1, bytes);

	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	madvise(memory, bytes, MADV_NOHUGEPAGE);
	return memory;
}

/* Accepts NULL. */
static inline void sparse_destroy(void *memory, size_t bytes)
{
	if (SPARSE_USES_HEAP)
		free(memory);
	else if (memory)
		munmap(memory, bytes);
}
