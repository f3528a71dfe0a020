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
};

struct catalog {
	struct catalog_entry *entries; /* Oldest first. */
	size_t count;
};

/* False, with errno set, if `top` cannot be searched. Either way the caller finishes the catalog. */
bool catalog_init(struct catalog *catalog, const char *top);
void catalog_finish(struct catalog *catalog);
