/* Deletes old runs that nobody asked to keep. Only a run that carries its own mark is ever touched. */
#pragma once

#include <sys/types.h>

#include "recording/write/outfile.h"

/* Marks the new run in `folder`, whose path ends in GAME/RUN. While `mark` stays open, the run is not deleted; the
 * caller closes it. After a failure the run is never deleted. */
void prune_mark(struct outfile *mark, int folder, const char *path);

/* Deletes a run whose start could not be written, so that it is not taken for the newest recording. */
void prune_discard(int folder, const char *path);

/* Keeps the newest marked runs of `owner` under `output_dir` that fit in `keep_bytes`, and deletes the rest. Runs with
 * anything in them that was asked for, and those dated in the future, are neither counted nor deleted. */
void prune_runs(int output_dir, uid_t owner, uint64_t keep_bytes);
