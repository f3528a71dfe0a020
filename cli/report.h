/* A run's report, in each of its forms. `path` is where the recording is, and is untrusted. */
#pragma once

#include "cli/digest.h"

void report_print_text(FILE *stream, const struct digest *digest, const char *path);
/* The few lines that follow a game's exit. `path` is empty if nothing was recorded. */
void report_print_brief(FILE *stream, const struct digest *digest, const char *path);
/* Reads the recording once more, to pass its slow events on. On failure, adds a sentence to `problem`. */
bool report_print_json(FILE *stream, const struct digest *digest, const char *path, struct text *problem);
