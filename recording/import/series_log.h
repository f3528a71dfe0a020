/* Reads a frame log of Culprit, MangoHud or PresentMon. */
#pragma once

#include "recording/import/series.h"

/* Fills a zeroed series, but for `usual_ms`; only Culprit's own log has causes. On failure, adds the end of a sentence
 * to `problem`. Either way the caller finishes the series. */
bool series_log_read(struct series *series, const char *path, struct text *problem);
