/* Spreads keys over the buckets of a hash table. */
#pragma once

#include <stdint.h>

static inline uint32_t hash_to_bits(uint64_t key, unsigned bits)
{
	return key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
}
