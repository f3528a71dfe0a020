/* The rule for which zone of a slow frame grew most, for the frame's detail and for reports alike. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ZONE_CHANGE_NONE SIZE_MAX

struct zone_change {
	size_t parent; /* Its index, which is lower; ZONE_CHANGE_NONE for an outermost zone. */
	double growth; /* Over its usual time, in any unit. */
};

/* The index of the deepest zone that has most of the growth, and at least `least`; or ZONE_CHANGE_NONE. */
size_t zone_change_find_most(const struct zone_change *changes, size_t count, double least);
