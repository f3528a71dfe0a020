/* The selected running samples as folded stacks, which flame graph tools read. */
#pragma once

#include <stdio.h>

#include "cli/model/loaded_run.h"

/* The run must have a profile. Always returns true; the caller checks the stream for errors. */
bool folded_write(FILE *stream, const struct loaded_run *run);
