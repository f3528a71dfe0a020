#include "core/zones/zone_change.h"

#include "base/macros.h"

/* A child is named instead of its parent if it has this share of the parent's growth. */
#define CHILD_SHARE (2.0 / 3)

static size_t most_grown_child(const struct zone_change *changes, size_t count, size_t parent, double least)
{
	size_t most = ZONE_CHANGE_NONE;

	for (size_t i = 0; i < count; i++) {
		if (changes[i].parent == parent && changes[i].growth > 0 && changes[i].growth >= least) {
			least = changes[i].growth;
			most = i;
		}
	}
	return most;
}

size_t zone_change_find_most(const struct zone_change *changes, size_t count, double least)
{
	size_t grown = ZONE_CHANGE_NONE, child = most_grown_child(changes, count, grown, least);

	while (child != ZONE_CHANGE_NONE) {
		grown = child;
		child = most_grown_child(changes, count, grown, MAX(least, changes[grown].growth * CHILD_SHARE));
	}
	return grown;
}
