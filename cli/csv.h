/* A run's frames as one file for the tools that read MangoHud's logs. */
#pragma once

#include <stdio.h>

#include "cli/model/loaded_run.h"

/* Writes the file, and says so if it is too long for such a tool. False once it has said why not. */
bool csv_export(const char *path, const struct loaded_run *run);
