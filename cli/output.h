/* A file that a command writes whole or not at all. */
#pragma once

#include "cli/model/loaded_run.h"

struct output {
	FILE *stream;
	char path[PATH_MAX];
	int folder; /* The path's. -1 where that is a pipe or a device, which is written directly. */
	char temporary[64];
};

/* A new file follows the umask, and a replaced one keeps its mode. Refuses any file that the inputs were read from, and
 * what another user has planted. Each is false once it has said why. */
bool output_open(struct output *output, const char *path, const struct loaded_run *inputs, size_t input_count);
/* Puts the file in place if all was written, and else leaves what was there before. */
bool output_close(struct output *output, bool written);
