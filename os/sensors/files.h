/* The small files of sysfs and /proc. None is kept open, since a driver's may vanish and come back. Any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

struct sensor_path {
	char text[512];
};

/* Empty, which names no file, if it is too long. */
PRINTF_LIKE(1) struct sensor_path sensor_path(const char *format, ...);

/* These return 0 or an errno. */

/* Opens it without a read, so that no driver is asked anything. */
int sensor_file_check(const char *path);
/* As much as fits, with a NUL after it. `length` may be NULL. */
int sensor_file_read(const char *folder, const char *name, char *bytes, size_t capacity, size_t *length);
int sensor_file_number(const char *folder, const char *name, int64_t *number);

/* Whether its first line is that. */
bool sensor_file_says(const char *folder, const char *name, const char *line);
bool sensor_file_exists(const char *folder, const char *name);
/* The last part of a link's target; empty if it is no link. */
struct sensor_path sensor_link_name(const char *folder, const char *name);

/* Moves `entry`, which starts empty, to the path of the folder's next entry by name that matches the shell pattern. If
 * there is none, empties it and returns false. */
bool sensor_folder_next(const char *folder, const char *pattern, struct sensor_path *entry);
