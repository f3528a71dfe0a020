/* Allocation for code that has nothing to fall back on: memory that runs out ends the command, with a message. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/* Zeroed. */
__attribute__((returns_nonnull)) void *memory_take(size_t count, size_t bytes);
__attribute__((returns_nonnull)) char *memory_copy(const char *string);
/* Makes room in an array of `count` elements for one more, which is zeroed. Only this may have sized the array. */
__attribute__((returns_nonnull)) void *memory_extend(void *array, size_t count, size_t bytes);
/* The new last element. */
#define MEMORY_APPEND(array, count) ((array) = memory_extend(array, count, sizeof(*(array))), &(array)[(count)++])
/* As qsort, but an empty array may be NULL. */
void memory_sort(void *array, size_t count, size_t bytes, int (*compare)(const void *, const void *));
/* Adds a new key to a tree of tsearch's, and returns it. */
void *memory_tree_insert(void *key, void **tree, int (*compare)(const void *, const void *));
