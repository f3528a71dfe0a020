/* What became of the presents that were followed to the display. Starts zeroed, which is "not measured". */
#pragma once

#include <math.h>

#include "base/macros.h"
#include "base/units.h"

struct display_totals {
	uint64_t shown, unshown;
	int64_t sum_ns, max_ns; /* From present to display, of those shown. */
};

static inline void display_totals_add(struct display_totals *sum, const struct display_totals *more)
{
	sum->shown += more->shown;
	sum->unshown += more->unshown;
	sum->sum_ns += more->sum_ns;
	sum->max_ns = MAX(sum->max_ns, more->max_ns);
}

static inline int64_t display_totals_mean_ns(const struct display_totals *totals)
{
	return totals->shown ? totals->sum_ns / (int64_t)totals->shown : ABSENT;
}

static inline double display_totals_unshown_share(const struct display_totals *totals)
{
	return totals->shown ? (double)totals->unshown / ((double)totals->shown + (double)totals->unshown) : NAN;
}
