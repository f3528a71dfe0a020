/* Makes a run's folder, OUTPUT_DIR/GAME/YYYY-MM-DD_HH-MM-SS[-N], and any missing parents. Only the user has access. */
#pragma once

#include "base/text.h"
#include "recording/run_info.h"

/* Returns a descriptor of the new, empty folder, which the caller closes, or -1 with errno set. `path` must start
 * empty. It receives the last folder that was tried, even on failure. */
int folder_create(const char *output_dir, const struct run_info *run, struct text *path);
