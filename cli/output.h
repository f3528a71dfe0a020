/* A file that a command writes whole or not at all. */
#pragma once

#include "cli/subject.h"

struct output {
	FILE *stream;
	char path[PATH_MAX];
	char temporary[PATH_MAX + 16]; /* Empty where the path is a pipe or a device, which is written directly. */
};

/* Refuses any file that the inputs were read from. Each is false once it has said why. */
bool output_open(struct output *output, const char *path, const struct subject *inputs, size_t input_count);
/* Puts the file in place if all was written, and else leaves what was there before. */
bool output_close(struct output *output, bool written);
