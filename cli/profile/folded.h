/* The selected running samples as folded stacks, which flame graph tools read. */
#pragma once

#include <stdio.h>

#include "cli/model/loaded_run.h"

/* For a subject with a profile. Always true: the caller checks the stream for errors. */
bool folded_write(FILE *stream, const struct loaded_run *run);
