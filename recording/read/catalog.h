/* Finds the recordings in and below a folder. Not for the layer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#define CATALOG_DEPTH_MAX 8

struct catalog_entry {
	char *folder;
	time_t started; /* The modification time, if the recording gives no start time. */
	struct timespec written;
	bool is_in_future; /* Recorded while the clock was ahead, so its true time is unknown. */
};

struct catalog {
	struct catalog_entry *entries; /* Entries dated in the future come first. Each group is oldest first. */
	size_t count;
};

/* Returns false, with errno set, if `top` cannot be searched. Call catalog_finish either way. */
bool catalog_init(struct catalog *catalog, const char *top);
void catalog_finish(struct catalog *catalog);
/* Returns the newest run's folder, and logs any skipping of a run dated in the future. Needs at least one entry. */
const char *catalog_newest(const struct catalog *catalog);

/* Returns whether the folder holds a file or folder of that name. */
bool catalog_has_file(const char *folder, const char *name);
