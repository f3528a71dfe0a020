/* Cases made by chance, for properties. TEST_SEED names the first, and TEST_FULL asks for many more. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>

#include "tests/unit/core/draw.h"

/* Each case has a seed of its own, the next after that of the case before. */
static uint64_t case_seed;
static bool is_in_case;

/* `*done` starts at 0. */
static inline bool next_case(uint64_t *done, uint64_t short_count, uint64_t full_count)
{
	const char *first = getenv("TEST_SEED"), *full = getenv("TEST_FULL");

	is_in_case = *done < (full && *full ? full_count : short_count);
	case_seed = (first ? strtoull(first, NULL, 10) : 1) + *done;
	draw_from(case_seed);
	if (!is_in_case)
		print_message("cases: %" PRIu64 "\n", *done);
	++*done;
	return is_in_case;
}

static inline int name_failed_case(__attribute__((unused)) void **state)
{
	if (is_in_case)
		print_error("the case that failed comes first with TEST_SEED=%" PRIu64 "\n", case_seed);
	return 0;
}

#define PROPERTY(name) cmocka_unit_test_teardown(name, name_failed_case)

/* From `low` up to `high`, with each order of magnitude as likely as any other. */
static inline int64_t draw_scale(int64_t low, int64_t high)
{
	return (int64_t)((double)low * pow((double)high / (double)low, (double)draw(0, 1 << 30) / (1 << 30)));
}

static inline bool one_in(int64_t count)
{
	return draw(0, count) == 0;
}
