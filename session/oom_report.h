/* Hears of each allocation that fails anywhere in the layer, so that code which goes on without the memory need not say
 * so itself. Any thread. */
#pragma once

#include <stdbool.h>

/* Whether one has failed since the last telling. */
bool oom_report_is_pending(void);
/* Logs a line, once in a run, unless whoever met the failure has logged a better one. Never from a per-frame hook. */
void oom_report_log(void);
