#include "cli/profile/allocation.h"

#include <search.h>
#include <string.h>

#include "base/array.h"
#include "base/log.h"

static void *checked(void *memory)
{
	if (!memory) {
		log_problem("out of memory");
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *memory_alloc(size_t count, size_t bytes)
{
	return checked(calloc(MAX(count, 1), bytes));
}

char *memory_copy(const char *string)
{
	return checked(strdup(string));
}

void *memory_extend(void *array, size_t count, size_t bytes)
{
	array = checked(array_extend(&array, count, bytes) ? array : NULL);
	memset((char *)array + count * bytes, 0, bytes);
	return array;
}

void memory_sort(void *array, size_t count, size_t bytes, int (*compare)(const void *, const void *))
{
	if (count > 0)
		qsort(array, count, bytes, compare);
}

void *memory_tree_insert(void *key, void **tree, int (*compare)(const void *, const void *))
{
	return *(void **)checked(tsearch(key, tree, compare));
}
