#include "core/stats/ab_totals.h"

#include <math.h>
#include <stddef.h>

#include "base/macros.h"

/* The last bin then begins at 1.4 s. */
#define FIRST_BIN_NS (50 * NS_PER_US)
#define BINS_PER_E 100

void ab_totals_add(struct ab_totals *totals, int64_t length_ns, bool is_stutter)
{
	size_t bin = (size_t)(BINS_PER_E * log(fmax((double)length_ns / (double)FIRST_BIN_NS, 1)));

	bin = MIN(bin, (size_t)AB_TOTALS_BINS - 1);
	totals->frames++;
	totals->stutters += is_stutter;
	totals->length_ns += length_ns;
	totals->bins[bin].frames++;
	totals->bins[bin].length_ns += length_ns;
}

void ab_totals_merge(struct ab_totals *into, const struct ab_totals *from)
{
	into->frames += from->frames;
	into->stutters += from->stutters;
	into->length_ns += from->length_ns;
	for (size_t i = 0; i < AB_TOTALS_BINS; i++) {
		into->bins[i].frames += from->bins[i].frames;
		into->bins[i].length_ns += from->bins[i].length_ns;
	}
}

struct ab_figures ab_totals_figures(const struct ab_totals *totals)
{
	struct ab_figures figures = { totals->frames, totals->stutters, totals->length_ns, NAN, NAN };
	const struct ab_bin *bin = totals->bins;

	if (!totals->frames)
		return figures;
	for (uint64_t rank = totals->frames - totals->frames / 100; rank > bin->frames; bin++)
		rank -= bin->frames;
	figures.mean_ms = ns_to_ms(totals->length_ns) / (double)totals->frames;
	figures.p99_ms = ns_to_ms(bin->length_ns) / (double)bin->frames;
	return figures;
}
