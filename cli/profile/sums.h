/* A hash table of sums, keyed by a pair of numbers. Starts zeroed, and sums_finish leaves it so. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct sum {
	uint32_t group, item;
	int64_t ns;
};

struct sums {
	struct sum *at; /* In the order of their first addition. */
	size_t count;
	uint32_t *slots; /* An index into `at` plus 1, or 0 for an empty slot. */
	size_t slot_count;
};

/* Adds `ns` to the pair's sum. Returns the pair's index in `at`. */
size_t sums_add(struct sums *sums, uint32_t group, uint32_t item, int64_t ns);
/* Sorts `at` by rising group, and the largest first within a group. Nothing may be added afterwards. */
void sums_rank(struct sums *sums);
void sums_finish(struct sums *sums);
