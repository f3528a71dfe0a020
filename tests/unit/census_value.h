#pragma once

#include <string.h>

#include "base/units.h"
#include "core/stats/resource_counts.h"

/* Takes a census, and gives one item's value; ABSENT if there is no such item. */
static inline int64_t census_value(void (*add)(struct resource_counts *counts), const char *name)
{
	struct resource_counts counts = { 0 };

	add(&counts);
	for (size_t i = 0; i < counts.count; i++)
		if (strcmp(counts.items[i].name, name) == 0)
			return counts.items[i].value;
	return ABSENT;
}
