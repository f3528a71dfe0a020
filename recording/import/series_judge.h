/* Finds the slow frames and the slowdowns of a series that has just been read. */
#pragma once

#include "recording/import/series.h"

/* Returns false if out of memory. */
bool series_judge(struct series *series);
