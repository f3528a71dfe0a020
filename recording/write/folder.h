/* Makes a run's folder, OUTPUT_DIR/GAME/YYYY-MM-DD_HH-MM-SS[-N], and any above it, for the user alone. */
#pragma once

#include "base/text.h"
#include "recording/run_info.h"

/* A descriptor of the new, empty folder, which the caller closes; or -1 with errno set. Either way `path`, which starts
 * empty, names the last folder tried. */
int folder_create(const char *output_dir, const struct run_info *run, struct text *path);
