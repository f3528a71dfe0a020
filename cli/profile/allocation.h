/* Allocation that cannot fail: if memory runs out, the command exits with a message. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/* Returns zeroed memory. */
__attribute__((returns_nonnull)) void *memory_alloc(size_t count, size_t bytes);
__attribute__((returns_nonnull)) char *memory_copy(const char *string);
/* Adds room for one zeroed element after `count` others. Only this function may have allocated the array. */
__attribute__((returns_nonnull)) void *memory_extend(void *array, size_t count, size_t bytes);
/* Appends a zeroed element, and gives its address. */
#define MEMORY_APPEND(array, count) ((array) = memory_extend(array, count, sizeof(*(array))), &(array)[(count)++])
/* As qsort, but an empty array may be NULL. */
void memory_sort(void *array, size_t count, size_t bytes, int (*compare)(const void *, const void *));
/* Inserts a new key with tsearch, and returns the key. */
void *memory_tree_insert(void *key, void **tree, int (*compare)(const void *, const void *));
