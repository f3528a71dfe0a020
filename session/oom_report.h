/* Notices every allocation that fails in the layer, so that code which carries on without the memory need not log the
 * failure itself. Any thread. */
#pragma once

#include <stdbool.h>

/* Returns whether an allocation has failed since the last call of oom_report_log that dealt with one. */
bool oom_report_is_pending(void);
/* Logs a failed allocation, once in a run, unless another line has been logged since. Not for per-frame hooks. */
void oom_report_log(void);
