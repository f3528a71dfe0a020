#include "cli/html/frames.h"

#include <math.h>

#include "cli/html/column.h"

#define STEPS_PER_MS 100
#define STEPS_PER_S (1000 * STEPS_PER_MS)
#define SENSOR_STEPS_PER_S 1000
#define SENSOR_STEPS_PER_UNIT 100
/* Bins 0.5% wide, from 8 microseconds to over half an hour. */
#define LEAST_MS (1.0 / 128)
#define BINS_PER_OCTAVE 128
#define BINS (28 * BINS_PER_OCTAVE)

struct points {
	struct column end, span, low, high, gpu;
};

/* The extremes are kept, and not the mean, so that no spike vanishes. */
static void add_point(struct points *points, const struct series *series, size_t first, size_t count, bool is_thinned)
{
	const struct series_frame *frames = &series->frames[first];
	float low = NAN, high = NAN, gpu = NAN;

	for (size_t i = 0; i < count; i++) {
		if (!series_counts(series, first + i) && series->phases[first + i] != PHASE_FROZEN)
			continue;
		low = fminf(low, frames[i].ms);
		high = fmaxf(high, frames[i].ms);
		gpu = fmaxf(gpu, frames[i].gpu_ms);
	}
	column_add(&points->end, frames[count - 1].t_s * STEPS_PER_S);
	/* Rounding must not turn a tiny time into 0, which means unknown. */
	column_add(&points->high, isnan(high) ? 0 : fmaxf(high * STEPS_PER_MS, 1));
	column_add(&points->gpu, gpu * STEPS_PER_MS);
	if (is_thinned) {
		column_add(&points->low, fmaxf(low * STEPS_PER_MS, 1));
		column_add(&points->span, (frames[count - 1].t_s - frames[0].t_s) * STEPS_PER_S + frames[0].ms * STEPS_PER_MS);
	}
}

static json_t *pack_histogram(const struct series *series)
{
	size_t counts[BINS] = { 0 };
	struct column column = { 0 };

	for (size_t i = 0; i < series->count; i++) {
		double bin = log2(fmax(series->frames[i].ms / LEAST_MS, 1)) * BINS_PER_OCTAVE;

		if (series_counts(series, i))
			counts[(size_t)fmin(bin, BINS - 1)]++;
	}
	for (size_t bin = 0; bin < COUNT_OF(counts); bin++)
		column_add(&column, counts[bin]);
	return column_finish(&column);
}

json_t *frames_pack(const struct series *series, size_t points_max)
{
	if (series->count == 0)
		return json_null();

	size_t stride = (series->count + points_max - 1) / points_max;
	struct points points = { 0 };
	json_int_t count = 0;

	for (size_t first = 0; first < series->count; first += stride, count++)
		add_point(&points, series, first, MIN(stride, series->count - first), stride > 1);
	return json_pack("{ss sI sI so so so so so so si si sf}", "source", series_source_words(series->source), "points",
	                 count, "stride", (json_int_t)stride, "end", column_finish(&points.end), "span",
	                 column_finish(&points.span), "low", column_finish(&points.low), "high",
	                 column_finish(&points.high), "gpu", column_finish(&points.gpu), "histogram",
	                 pack_histogram(series), "bins", BINS, "bins_per_octave", BINS_PER_OCTAVE, "least_ms", LEAST_MS);
}

/* Each value is raised by one step, so that 0 can mean absent. */
static json_t *pack_values(const struct series_sensors *log, enum sensor sensor)
{
	struct column column = { 0 };

	for (size_t i = 0; i < log->count; i++)
		column_add(&column, sensors_get(&log->rows[i].sensors, sensor) * SENSOR_STEPS_PER_UNIT + 1);
	return column_finish(&column);
}

json_t *frames_pack_sensors(const struct series *series)
{
	const struct series_sensors *log = &series->sensors;
	struct column start = { 0 }, end = { 0 };
	json_t *kinds = json_array();

	for (size_t i = 0; i < log->count; i++) {
		size_t next = i + 1 < log->count ? log->rows[i + 1].index : series->count;

		column_add(&start, series_frame_start_s(&series->frames[log->rows[i].index]) * SENSOR_STEPS_PER_S);
		column_add(&end, series->frames[next - 1].t_s * SENSOR_STEPS_PER_S);
	}
	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++) {
		const struct sensor_kind *kind = &sensor_kinds[sensor];

		json_array_append_new(kinds,
		                      json_pack("{ss ss ss si so}", "name", kind->name, "label", kind->label, "unit",
		                                kind->unit, "decimals", kind->decimals, "values", pack_values(log, sensor)));
	}
	return json_pack("{sI so so so}", "points", (json_int_t)log->count, "start", column_finish(&start), "end",
	                 column_finish(&end), "kinds", kinds);
}
