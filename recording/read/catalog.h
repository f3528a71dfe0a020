/* Finds the recordings in and below a folder. Not for the layer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#define CATALOG_DEPTH_MAX 8

struct catalog_entry {
	char *folder;
	time_t started; /* If the recording does not say, when it was last written. */
	struct timespec written;
	bool is_in_future; /* It was made under a clock that was ahead, so its true time is not known. */
};

struct catalog {
	struct catalog_entry *entries; /* Those in the future, and then the rest. Each oldest first. */
	size_t count;
};

/* False, with errno set, if `top` cannot be searched. Either way the caller finishes the catalog. */
bool catalog_init(struct catalog *catalog, const char *top);
void catalog_finish(struct catalog *catalog);
/* The newest run's folder; there must be one. Says so if it passes over a run that is dated in the future. */
const char *catalog_newest(const struct catalog *catalog);
