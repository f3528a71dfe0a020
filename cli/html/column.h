/* A long list of numbers as compact text: each is stored as its step from the one before, in base 32 with a digit's
 * sixth bit saying that more follow. Repeats at the end are left out. page/data.js reads it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* All zeros is an empty column. */
struct column {
	char *text;
	size_t length, capacity;
	size_t changed_length; /* The text's length up to the last value that differed from the one before. */
	int64_t last;
	bool failed;
};

/* Rounds the value to a whole number. NAN counts as 0. */
void column_add(struct column *column, double value);
/* Frees the column and returns it as a new string, or NULL if memory ran out at any time. */
json_t *column_finish(struct column *column);
