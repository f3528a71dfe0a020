#include "base/hash.h"

#include <stdbool.h>

#include "base/macros.h"
#include "tests/unit/unit.h"

#define BITS 10
#define SLOTS (1 << BITS)

TEST(bytes_hash_to_the_published_values_of_fnv_1a)
{
	assert_int_equal(hash_string(""), 0x811C9DC5);
	assert_int_equal(hash_string("a"), 0xE40C292C);
	assert_int_equal(hash_string("foobar"), 0xBF9CF968);
	assert_int_equal(hash_bytes("foobar!", 6), 0xBF9CF968);
	assert_int_equal(hash_bytes("", 1), 0x050C5D1F);
}

/* Hashes SLOTS evenly spaced addresses, and returns the most that fall in one slot. */
static int fullest_slot(uint64_t spacing, bool mixes)
{
	int counts[SLOTS] = { 0 }, most = 0;

	for (uint64_t i = 0; i < SLOTS; i++) {
		uint64_t key = UINT64_C(0x7F0000000000) + i * spacing,
				 slot = mixes ? hash_mix(key) % SLOTS : hash_to_bits(key, BITS);

		assert_in_range(slot, 0, SLOTS - 1);
		counts[slot]++;
		most = MAX(most, counts[slot]);
	}
	return most;
}

TEST(consecutive_keys_spread_evenly)
{
	assert_in_range(fullest_slot(1, false), 1, 2);
}

TEST(mixing_spreads_the_spacings_that_one_multiplication_crowds)
{
	int plain = 0, mixed = 0;

	for (uint64_t spacing = 16; spacing <= 16384; spacing += 16) {
		plain = MAX(plain, fullest_slot(spacing, false));
		mixed = MAX(mixed, fullest_slot(spacing, true));
	}
	assert_in_range(plain, 100, SLOTS);
	assert_in_range(mixed, 1, 12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytes_hash_to_the_published_values_of_fnv_1a),
		cmocka_unit_test(consecutive_keys_spread_evenly),
		cmocka_unit_test(mixing_spreads_the_spacings_that_one_multiplication_crowds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
