#include "core/ab_tally.h"

#include <math.h>
#include <stddef.h>

#include "base/macros.h"

/* The last bin then begins at 1.4 s. */
#define FIRST_BIN_NS (50 * NS_PER_US)
#define BINS_PER_E 100

void ab_tally_add(struct ab_tally *tally, int64_t length_ns, bool is_stutter)
{
	size_t bin = (size_t)(BINS_PER_E * log(fmax((double)length_ns / (double)FIRST_BIN_NS, 1)));

	bin = MIN(bin, (size_t)AB_TALLY_BINS - 1);
	tally->frames++;
	tally->stutters += is_stutter;
	tally->length_ns += length_ns;
	tally->bins[bin].frames++;
	tally->bins[bin].length_ns += length_ns;
}

void ab_tally_merge(struct ab_tally *into, const struct ab_tally *from)
{
	into->frames += from->frames;
	into->stutters += from->stutters;
	into->length_ns += from->length_ns;
	for (size_t i = 0; i < AB_TALLY_BINS; i++) {
		into->bins[i].frames += from->bins[i].frames;
		into->bins[i].length_ns += from->bins[i].length_ns;
	}
}

struct ab_figures ab_tally_figures(const struct ab_tally *tally)
{
	struct ab_figures figures = { tally->frames, tally->stutters, tally->length_ns, NAN, NAN };
	const struct ab_bin *bin = tally->bins;

	if (!tally->frames)
		return figures;
	for (uint64_t rank = tally->frames - tally->frames / 100; rank > bin->frames; bin++)
		rank -= bin->frames;
	figures.mean_ms = ns_to_ms(tally->length_ns) / (double)tally->frames;
	figures.p99_ms = ns_to_ms(bin->length_ns) / (double)bin->frames;
	return figures;
}
