#pragma once

#include <string.h>

#include "base/units.h"
#include "core/census.h"

/* Takes a census, and gives one item's value; ABSENT if there is no such item. */
static inline int64_t census_value(void (*add)(struct census *census), const char *name)
{
	struct census census = { 0 };

	add(&census);
	for (size_t i = 0; i < census.count; i++)
		if (strcmp(census.items[i].name, name) == 0)
			return census.items[i].value;
	return ABSENT;
}
