/* Exact percentiles of many frame times, in linear time and with no memory. Pure. */
#pragma once

#include <stddef.h>

/* Returns the value that sorting would put at `rank`, counted from 1. No value may be negative or NAN. */
float rank_select(const float *values, size_t count, size_t rank);
/* ceil(count × per_mille / 1000) */
size_t rank_at(size_t count, unsigned per_mille);
/* The mean of the `taken` largest values; there is one or more. */
double rank_largest_mean(const float *values, size_t count, size_t taken);
