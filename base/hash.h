/* Hash functions for tables and for comparing texts. They do not resist keys that were chosen to collide. */
#pragma once

#include <stdint.h>
#include <string.h>

/* 32-bit FNV-1a. flight.bin uses it as a checksum, so its values must not change. */
static inline uint32_t hash_bytes(const void *bytes, size_t count)
{
	uint32_t hash = UINT32_C(2166136261);

	for (size_t i = 0; i < count; i++)
		hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT32_C(16777619);
	return hash;
}

static inline uint32_t hash_string(const char *string)
{
	return hash_bytes(string, strlen(string));
}

/* Returns a key's slot in a table of 1 << `bits` slots, for 1 to 64 bits (Fibonacci hashing: one multiplication). */
static inline uint64_t hash_to_bits(uint64_t key, unsigned bits)
{
	return key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
}

/* Mixes all of a key's bits; no two keys give the same result. Use it to combine several keys, and for addresses that
 * may be evenly spaced, since hash_to_bits alone makes some spacings collide. */
static inline uint64_t hash_mix(uint64_t key)
{
	key = hash_to_bits(key, 64);
	key = (key ^ key >> 32) * UINT64_C(0xBF58476D1CE4E5B9);
	return key ^ key >> 32;
}
