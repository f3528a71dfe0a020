/* Judges a file of observations again, and writes what comes of it as a new recording. Not for the layer. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "base/text.h"

struct replay_result {
	char folder[PATH_MAX]; /* The new recording's; empty if none was made. */
	/* Words that complete "FILE ...": why there is no replay, or which part of the run it covers and why. Empty for a
	 * whole run. */
	char remark[512];
	char unknown[128]; /* The first thing in the file that this version does not know; empty if there is none. */
};

/* `run_folder` is that of the run itself, or NULL. Its events that are no findings of the analysis are copied:
 * messages, a crash, A/B results, leak checks. False if no frame could be judged. */
bool replay_file(FILE *file, const char *run_folder, const char *output_dir, struct replay_result *result);
