/* Reads the small files of sysfs and /proc, on any thread. None stays open, since a driver may remove and re-add it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

struct sensor_path {
	char text[512];
};

/* Formats a path. A path that is too long becomes empty, which names no file. */
PRINTF_LIKE(1) struct sensor_path sensor_path(const char *format, ...);

/* The next three functions return 0 or an errno. */

/* Opens the file without reading it, so no driver is queried. */
int sensor_file_check(const char *path);
/* Reads as much as fits and adds a NUL. `length` may be NULL. */
int sensor_file_read(const char *folder, const char *name, char *bytes, size_t capacity, size_t *length);
int sensor_file_number(const char *folder, const char *name, int64_t *number);

/* Returns whether the file's first line equals `line`. */
bool sensor_file_says(const char *folder, const char *name, const char *line);
bool sensor_file_exists(const char *folder, const char *name);
/* Returns the last component of a link's target, or an empty path if the file is not a link. */
struct sensor_path sensor_link_name(const char *folder, const char *name);

/* Advances `entry`, which starts empty, to the path of the folder's next entry in name order that matches the shell
 * pattern. If there is none, empties `entry` and returns false. */
bool sensor_folder_next(const char *folder, const char *pattern, struct sensor_path *entry);
