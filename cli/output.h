/* A file that a command writes whole or not at all. */
#pragma once

#include "cli/model/loaded_run.h"

struct output {
	FILE *stream;
	char path[PATH_MAX];
	int folder; /* A descriptor of the file's folder. -1 for a pipe or a device, which is written directly. */
	char temporary[64];
};

/* A new file follows the umask, and a replaced file keeps its mode. Refuses a file that the inputs were read from, and
 * a path that another user has planted. Both functions log the reason and return false on failure. */
bool output_open(struct output *output, const char *path, const struct loaded_run *inputs, size_t input_count);
/* Puts the file in place if `written` is true and no write failed. Otherwise the old file stays. */
bool output_close(struct output *output, bool written);
