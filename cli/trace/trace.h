/* A run as a trace in Chrome's JSON format, which Perfetto opens. */
#pragma once

#include <stdio.h>

#include "cli/model/loaded_run.h"

/* False if memory ran out or the recording can no longer be read. The caller checks the stream for errors. */
bool trace_write(FILE *stream, const struct loaded_run *run);
