/* Reads a frame log of Culprit, MangoHud or PresentMon. */
#pragma once

#include "recording/import/series.h"

/* Fills a zeroed series, except for what series_judge adds. Only Culprit's own log has causes. On failure, adds the end
 * of a sentence to `problem`. Call series_finish either way. */
bool series_log_read(struct series *series, const char *path, struct text *problem);
