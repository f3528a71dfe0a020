#include "cli/model/figures.h"

#include <math.h>
#include <stdlib.h>

struct naming {
	const char *name, *title, *unit;
};

static struct naming naming_of(enum figure figure)
{
	static const struct naming namings[FIGURE_CAUSES] = {
		[FIGURE_FPS] = { "fps", "Average", "fps" },
		[FIGURE_LOW_1] = { "low_1", "1% low, percentile", "fps" },
		[FIGURE_LOW_1_AVG] = { "low_1_avg", "1% low, averaged", "fps" },
		[FIGURE_MEAN] = { "mean_ms", "Mean frame time", "ms" },
		[FIGURE_P50] = { "p50_ms", "Median", "ms" },
		[FIGURE_P99] = { "p99_ms", "99th percentile", "ms" },
		[FIGURE_P999] = { "p999_ms", "99.9th percentile", "ms" },
		[FIGURE_STUTTERS] = { "stutters_per_min", "Stutters", "/min" },
		[FIGURE_LOST] = { "lost_ms_per_min", "Time lost", "ms/min" },
	};

	if (figure < FIGURE_CAUSES)
		return namings[figure];

	const char *cause = cause_name((enum cause)(figure - FIGURE_CAUSES));

	return (struct naming){ cause, cause, "ms/min" };
}

static bool is_rate(enum figure figure)
{
	return figure <= FIGURE_LOW_1_AVG;
}

/* Fills in each play frame's amount of a figure, which must be FIGURE_STUTTERS or later. A freeze is not a frame of
 * play, so its loss is added to the frame before it. Returns a bit set of the causes that lost time. */
static uint32_t fill_amounts(float *amounts, const struct series *series, enum figure figure)
{
	uint32_t losing = 0;
	size_t count = 0;

	amounts[0] = 0;
	for (size_t i = 0; i < series->count; i++) {
		enum cause cause;
		float lost_ms = series_lost_ms(series, i, &cause);

		if (cause == CAUSE_STOPPED)
			continue;
		if (series_counts(series, i) && count++ > 0)
			amounts[count - 1] = 0;

		float *amount = &amounts[count > 0 ? count - 1 : 0];

		if (figure == FIGURE_STUTTERS)
			*amount += (float)series_is_slow(series, i);
		else if (figure == FIGURE_LOST || (int)cause == (int)figure - FIGURE_CAUSES)
			*amount += lost_ms;
		losing |= (uint32_t)(lost_ms > 0) << cause;
	}
	return losing;
}

static void measure_amounts(struct figures *figures, const struct series *series, struct compare_frames frames,
                            float *amounts)
{
	uint32_t losing = 0;

	/* The amounts start zeroed, which is right for each cause that lost nothing. */
	struct estimate none = compare_per_minute(frames, amounts);

	for (enum figure figure = FIGURE_STUTTERS; figure < FIGURE_COUNT; figure++) {
		figures->of[figure] = none;
		if (figure >= FIGURE_CAUSES && !(losing >> (figure - FIGURE_CAUSES) & 1))
			continue;
		losing = fill_amounts(amounts, series, figure);
		figures->of[figure] = compare_per_minute(frames, amounts);
	}
}

static void measure_lengths(struct figures *figures, struct compare_frames frames)
{
	figures->of[FIGURE_FPS] = figures->of[FIGURE_MEAN] = compare_mean_ms(frames);
	figures->of[FIGURE_LOW_1] = figures->of[FIGURE_P99] = compare_percentile_ms(frames, 990);
	figures->of[FIGURE_LOW_1_AVG] = compare_slowest_ms(frames, 10);
	figures->of[FIGURE_P50] = compare_percentile_ms(frames, 500);
	figures->of[FIGURE_P999] = compare_percentile_ms(frames, 999);
}

bool figures_measure(struct figures *figures, const struct series *series)
{
	float *ms = calloc(series->count, sizeof(*ms)), *amounts = calloc(series->count, sizeof(*amounts));
	struct compare_frames frames = { ms, 0 };

	for (size_t i = 0; ms && amounts && i < series->count; i++)
		if (series_counts(series, i))
			ms[frames.count++] = series->frames[i].ms;
	if (frames.count > 0) {
		measure_lengths(figures, frames);
		measure_amounts(figures, series, frames, amounts);
	}
	free(ms);
	free(amounts);
	return frames.count > 0;
}

bool figures_pool(struct figures *pooled, const struct figures *runs, size_t count)
{
	struct estimate *estimates = calloc(count, sizeof(*estimates));

	if (!estimates)
		return false;
	for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
		for (size_t i = 0; i < count; i++)
			estimates[i] = runs[i].of[figure];
		pooled->of[figure] = compare_pool(estimates, count);
	}
	free(estimates);
	return true;
}

static void set_number(json_t *object, const char *key, double number)
{
	if (isfinite(number))
		json_object_set_new(object, key, json_real(round(number * 1e4) / 1e4 + 0.0));
}

static const char *verdict_of(struct change change)
{
	if (change.low > 0)
		return "worse";
	return change.high < 0 ? "better" : "no sure difference";
}

static struct change as_rate(struct change time, double first_fps)
{
	double ratio = 1 / time.ratio, low = 1 / time.ratio_high, high = 1 / time.ratio_low;

	return (struct change){ first_fps * (ratio - 1), first_fps * (low - 1), first_fps * (high - 1), ratio, low, high };
}

static json_t *pack_change(enum figure figure, struct estimate first, struct estimate later)
{
	struct change change = compare_change(first, later);
	json_t *packed = json_pack("{ss}", "verdict", verdict_of(change));

	if (is_rate(figure))
		change = as_rate(change, 1000 / first.value);
	set_number(packed, "amount", change.amount);
	set_number(packed, "low", change.low);
	set_number(packed, "high", change.high);
	set_number(packed, "percent", 100 * (change.ratio - 1));
	set_number(packed, "percent_low", 100 * (change.ratio_low - 1));
	set_number(packed, "percent_high", 100 * (change.ratio_high - 1));
	return packed;
}

json_t *figures_pack(enum figure figure, const struct figures *side, const struct figures *first)
{
	struct naming naming = naming_of(figure);
	struct estimate estimate = side->of[figure];
	json_t *packed = json_pack("{ss ss ss}", "name", naming.name, "title", naming.title, "unit", naming.unit);
	double low = estimate.below > estimate.value ? 0 : estimate.value - estimate.below;
	double high = estimate.value + estimate.above;

	set_number(packed, "value", is_rate(figure) ? 1000 / estimate.value : estimate.value);
	set_number(packed, "low", is_rate(figure) ? 1000 / high : low);
	set_number(packed, "high", is_rate(figure) ? 1000 / low : high);
	if (first)
		json_object_set_new(packed, "change", pack_change(figure, first->of[figure], estimate));
	return packed;
}
