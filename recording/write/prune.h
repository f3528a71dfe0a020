/* Deletes old runs that nobody asked to keep. Only a run with a matching mark file, PRUNABLE_FILE, is ever deleted. */
#pragma once

#include <sys/types.h>

#include "recording/write/outfile.h"

/* Marks the new run in `folder`, whose path ends in GAME/RUN. The run is not deleted while `mark` is open. The caller
 * closes `mark`. If marking fails, the run is never deleted. */
void prune_mark(struct outfile *mark, int folder, const char *path);

/* Deletes a run whose start could not be written, so that it is not taken for the newest recording. */
void prune_discard(int folder, const char *path);

/* Keeps the newest marked runs of `owner` under `output_dir` that fit in `keep_bytes`, and deletes the older ones. A
 * run is neither counted nor deleted if it holds data that the user asked for, or is dated in the future. */
void prune_runs(int output_dir, uid_t owner, uint64_t keep_bytes);
