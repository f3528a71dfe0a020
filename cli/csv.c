#include "cli/csv.h"

#include <math.h>

#include "cli/output.h"
#include "cli/text/phrase.h"
#include "recording/write/frames_csv.h"

/* FlightlessSomething refuses a longer run. */
#define ROWS_ACCEPTED 500000
#define BATCH_FRAMES 16

/* Tools that read MangoHud's logs skip an empty cell, which shifts the rest of its column in time. So a sensor that was
 * ever read gets a value in every row. */
static void fill_gaps(struct sensors *sensors, const struct sensors *from)
{
	uint32_t missing = from->present & ~sensors->present & frames_csv_mangohud_sensors();

	for (enum sensor sensor = 0; missing && sensor < SENSOR_COUNT; sensor++)
		if (missing & SENSOR_BIT(sensor))
			sensors_set(sensors, sensor, sensors_get(from, sensor));
}

static struct frame_record make_record(const struct series *series, size_t index)
{
	const struct series_frame *frame = &series->frames[index];
	struct slow_frame figures;

	series_get_slow(series, index, &figures);
	return (struct frame_record){
		.frame = figures.frame,
		.t_ns = llround(frame->t_s * (double)NS_PER_S),
		.length_ns = figures.length_ns,
		.gpu_ns = figures.gpu_ns,
		.slow = series->causes[index] != SERIES_NOT_SLOW,
		.cause = figures.cause,
	};
}

static void write_rows(FILE *stream, const struct series *series)
{
	struct sensors latest = { 0 };
	size_t cursor = 0;

	for (size_t i = 0; i < series->sensors.count; i++)
		fill_gaps(&latest, &series->sensors.rows[i].sensors);
	for (size_t i = 0; i < series->count;) {
		struct frame_record batch[BATCH_FRAMES];
		char buffer[BATCH_FRAMES * FRAMES_CSV_ROW_BYTES];
		struct text csv = TEXT_ON(buffer);
		size_t count = 0;

		for (; i < series->count && count < BATCH_FRAMES; i++, count++) {
			batch[count] = make_record(series, i);
			batch[count].sensors = *series_sensors_at(&series->sensors, i, &cursor);
			fill_gaps(&batch[count].sensors, &latest);
			latest = batch[count].sensors;
		}
		frames_csv_add_rows(&csv, batch, count);
		fputs(buffer, stream);
	}
}

bool csv_export(const char *path, const struct loaded_run *run)
{
	const struct series *series = &run->series;
	struct text heading = EMPTY_TEXT(FRAMES_CSV_HEADING_BYTES);
	struct output output;

	if (series->count == 0 || series->is_sampled) {
		log_problem("%s has no single frames to write; the option `record` keeps them all", run->path);
		return false;
	}
	if (!output_open(&output, path, run, 1))
		return false;
	frames_csv_add_heading(&heading, &run->summary->run, &series->machine);
	fputs(heading.data, output.stream);
	write_rows(output.stream, series);
	if (!output_close(&output, true))
		return false;
	if (series->source == SERIES_FLIGHT_RECORDER)
		log_problem("%s holds only the flight recorder's %.0f s; the option `record` keeps every frame", path,
		            series_length_s(series));
	if (series->count > ROWS_ACCEPTED)
		log_problem("%s holds %zu frames, and FlightlessSomething takes %d; with --to %.0f it fits", path,
		            series->count, ROWS_ACCEPTED, ceil(series->frames[ROWS_ACCEPTED].t_s) - 1);
	return true;
}
