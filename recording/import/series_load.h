/* Loads a series from whichever file has the frames. */
#pragma once

#include "recording/import/series.h"

/* `path` is a run's folder (its frames.csv, else its flight recorder), a capture's folder, or a frame log of Culprit,
 * MangoHud or PresentMon. On failure, adds a sentence to `problem`. On success there is one frame or more. */
bool series_load(struct series *series, const char *path, struct text *problem);
/* Whether the folder has a frames.csv or a flight recorder. */
bool series_is_in(const char *folder);
