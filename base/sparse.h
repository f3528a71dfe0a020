/* Memory for a large table that may stay almost empty. */
#pragma once

#include <stddef.h>
#include <sys/mman.h>

/* Zeroed, and resident a small page at a time as it is touched, where calloc may clear it all. NULL if there is no
 * room. */
static inline void *sparse_create(size_t bytes)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	madvise(memory, bytes, MADV_NOHUGEPAGE);
	return memory;
}

/* Accepts NULL. */
static inline void sparse_destroy(void *memory, size_t bytes)
{
	if (memory)
		munmap(memory, bytes);
}
