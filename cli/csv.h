/* A run's frames as one file for the tools that read MangoHud's logs. */
#pragma once

#include "cli/model/loaded_run.h"

/* Writes the file, and warns if it is too long for such a tool. Logs the reason and returns false on failure. */
bool csv_export(const char *path, const struct loaded_run *run);
