/* Times summed by a pair of numbers, quickly enough for each sample of a long run. Starts zeroed. */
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
	uint32_t *slots; /* Places in `at`, from 1. */
	size_t slot_count;
};

/* Returns the pair's place. */
size_t sums_add(struct sums *sums, uint32_t group, uint32_t item, int64_t ns);
/* By rising group, and the largest first within each. Nothing may be added afterwards. */
void sums_rank(struct sums *sums);
void sums_finish(struct sums *sums);
