/* Sorted arrays of any type. */
#pragma once

#include <stddef.h>

/* Returns -1, 0 or 1, as a qsort comparison must. */
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* Binary search. Sets the variable `at` to the first index below `count` for which `is_past` is true, or to `count` if
 * there is none. `is_past` is an expression of `at`, and must be true for all later indexes too. */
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
