/* What became of the presents that were followed to the display. Starts zeroed, which is "not measured". */
#pragma once

#include <math.h>

#include "base/macros.h"
#include "base/units.h"

struct display_tally {
	uint64_t shown, unshown;
	int64_t sum_ns, max_ns; /* From present to display, of those shown. */
};

static inline void display_tally_add(struct display_tally *sum, const struct display_tally *more)
{
	sum->shown += more->shown;
	sum->unshown += more->unshown;
	sum->sum_ns += more->sum_ns;
	sum->max_ns = MAX(sum->max_ns, more->max_ns);
}

static inline int64_t display_tally_mean_ns(const struct display_tally *tally)
{
	return tally->shown ? tally->sum_ns / (int64_t)tally->shown : ABSENT;
}

static inline double display_tally_unshown_share(const struct display_tally *tally)
{
	return tally->shown ? (double)tally->unshown / ((double)tally->shown + (double)tally->unshown) : NAN;
}
