/* The figures that `culprit compare` shows: how each is measured, pooled over runs and written as JSON. */
#pragma once

#include <jansson.h>

#include "core/stats/compare.h"
#include "recording/import/series.h"

enum figure {
	FIGURE_FPS,
	FIGURE_LOW_1,
	FIGURE_LOW_1_AVG,
	FIGURE_MEAN,
	FIGURE_P50,
	FIGURE_P99,
	FIGURE_P999,
	FIGURE_STUTTERS,
	FIGURE_LOST,
	FIGURE_CAUSES, /* FIGURE_CAUSES + cause is the time lost to that cause. */
	FIGURE_COUNT = FIGURE_CAUSES + CAUSE_COUNT,
};

/* Frame rates are stored as frame times, so that a higher value is worse for every figure. */
struct figures {
	struct estimate of[FIGURE_COUNT];
};

/* Returns false if memory ran out, or if the series has no frame of play. */
bool figures_measure(struct figures *figures, const struct series *series);
/* Returns false if memory ran out. */
bool figures_pool(struct figures *pooled, const struct figures *runs, size_t count);
/* Returns a FIGURE object (see cli/model/comparison.h), which the caller owns. `first` is NULL for the first side. */
json_t *figures_pack(enum figure figure, const struct figures *side, const struct figures *first);
