/* A run's stutters for the page: every one in brief, and the whole event for as many of the longest as fit. */
#pragma once

#include "cli/model/loaded_run.h"

/* Returns a new object for page/data.js, which exceeds `budget_bytes` only if the brief list alone does. Returns NULL
 * if memory ran out or the recording can no longer be read. */
json_t *stutters_pack(const struct loaded_run *run, size_t budget_bytes);
