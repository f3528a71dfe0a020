/* A run as a trace in Chrome's JSON format, which Perfetto opens. */
#pragma once

#include <stdio.h>

#include "cli/model/loaded_run.h"

/* Returns false if memory ran out or the recording can no longer be read. The caller checks the stream. */
bool trace_write(FILE *stream, const struct loaded_run *run);
