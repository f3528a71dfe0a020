/* What is compared, and how each figure is measured and passed on. */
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
	FIGURE_CAUSES, /* And one more for each cause: the time that it lost. */
	FIGURE_COUNT = FIGURE_CAUSES + CAUSE_COUNT,
};

/* Rates are held as frame times, so that more is worse throughout. */
struct figures {
	struct estimate of[FIGURE_COUNT];
};

/* False if memory ran out, or no frame was play. */
bool figures_measure(struct figures *figures, const struct series *series);
/* False if out of memory. */
bool figures_pool(struct figures *pooled, const struct figures *runs, size_t count);
/* A FIGURE of cli/model/comparison.h, which the caller owns. `first` is NULL for the first side. */
json_t *figures_pack(enum figure figure, const struct figures *side, const struct figures *first);
