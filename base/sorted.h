/* Sorted arrays of any type. */
#pragma once

#include <stddef.h>

/* For a comparison that qsort calls. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* Sets the variable `at` to the first index under `count` at which `is_past`, an expression of `at`, holds, or else to
 * `count`. It must hold at all later indexes too. */
#define SORTED_SEARCH(at, count, is_past) \
	do { \
		size_t low_ = 0, high_ = (count); \
\
		while (low_ < high_) { \
			(at) = (low_ + high_) / 2; \
			if (is_past) \
				high_ = (at); \
			else \
				low_ = (at) + 1; \
		} \
		(at) = low_; \
	} while (0)
