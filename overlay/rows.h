/* What the HUD's rows need to have measured, so that nothing else is paid for. Any thread. */
#pragma once

#include "config/config.h"

/* Those of the mode in force. Empty with the HUD off, and for the small panel that `rows=auto` gives. */
struct row_list rows_shown(const struct config *config);

/* A set of SENSOR_BITs. */
uint32_t rows_sensors(const struct config *config);
bool rows_need_gpu_timing(const struct config *config);
bool rows_need_display_timing(const struct config *config);
bool rows_need_counts(const struct config *config);
