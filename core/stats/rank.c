#include "core/stats/rank.h"

#include <stdint.h>
#include <string.h>

#define DIGIT_BITS 8
#define DIGITS (1u << DIGIT_BITS)

/* Positive floats sort as their bits do, so the answer is found a digit at a time, by counting. */
float rank_select(const float *values, size_t count, size_t rank)
{
	uint64_t known = 0;

	for (int shift = 32 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
		size_t counts[DIGITS] = { 0 }, digit = 0;

		for (size_t i = 0; i < count; i++) {
			uint32_t bits;

			memcpy(&bits, &values[i], sizeof(bits));
			if (bits >> shift >> DIGIT_BITS == known)
				counts[(bits >> shift) % DIGITS]++;
		}
		while (digit + 1 < DIGITS && rank > counts[digit])
			rank -= counts[digit++];
		known = known << DIGIT_BITS | digit;
	}

	uint32_t found = (uint32_t)known;
	float value;

	memcpy(&value, &found, sizeof(value));
	return value;
}

size_t rank_at(size_t count, unsigned per_mille)
{
	return (size_t)(((uint64_t)count * per_mille + 999) / 1000);
}

double rank_largest_mean(const float *values, size_t count, size_t taken)
{
	double least = rank_select(values, count, count - taken + 1), excess = 0;

	for (size_t i = 0; i < count; i++)
		excess += values[i] > least ? values[i] - least : 0;
	return least + excess / (double)taken;
}
