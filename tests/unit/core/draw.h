/* Times for scripts, and seeded chance. */
#pragma once

#include <math.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/units.h"
#include "tests/unit/unit.h"

#define MS(ms) ((int64_t)((ms) * (double)NS_PER_MS))

#define assert_within(value, expected, error) \
	assert_in_range(llabs((long long)(value) - (long long)(expected)), 0, error)
/* Unlike cmocka's own, this fails for NAN. */
#define assert_about(value, expected) assert_true(fabs((double)(value) - (expected)) <= 1e-5 * fabs((double)(expected)))

static unsigned short draw_state[3] = { 0x330E, 0x5EED, 0x1234 };

/* From `low` up to, but without, `high`. Each run of a test program draws the same numbers. */
static inline int64_t draw(int64_t low, int64_t high)
{
	return low + (int64_t)((double)(high - low) * erand48(draw_state));
}

static inline void draw_from(uint64_t seed)
{
	/* Mixed, because neighbouring seeds would otherwise begin alike. */
	seed *= UINT64_C(0x9E3779B97F4A7C15);
	for (size_t i = 0; i < COUNT_OF(draw_state); i++)
		draw_state[i] = (unsigned short)(seed >> (16 + 16 * i));
}
