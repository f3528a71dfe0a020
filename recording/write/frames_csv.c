#include "recording/write/frames_csv.h"

#include <inttypes.h>
#include <string.h>

#include "recording/format.h"

#define SYSTEM_COLUMNS "os,cpu,gpu,ram,kernel,driver,cpuscheduler"
#define CELLS_BYTES_MAX 640
#define MANGOHUD_SENSORS 13

_Static_assert(FRAMES_CSV_ROW_BYTES >= 2 * CELLS_BYTES_MAX + 192, "a row holds both sets of cells");

/* First come MangoHud's columns in its order, which go before `elapsed`. Then come Culprit's, which end the row. */
static const enum sensor sensor_columns[] = {
	SENSOR_CPU_LOAD,       SENSOR_CPU_POWER,     SENSOR_GPU_LOAD,      SENSOR_CPU_TEMP,     SENSOR_GPU_TEMP,
	SENSOR_GPU_CORE_CLOCK, SENSOR_GPU_MEM_CLOCK, SENSOR_GPU_VRAM_USED, SENSOR_GPU_POWER,    SENSOR_RAM_USED,
	SENSOR_SWAP_USED,      SENSOR_PROCESS_RSS,   SENSOR_CPU_CLOCK,     SENSOR_GPU_THROTTLE, SENSOR_CPU_BUSIEST,
	SENSOR_BATTERY,        SENSOR_BATTERY_POWER,
};

/* Formatted cells, each with a comma before it. They are reused from row to row, since the sensors seldom change. */
struct sensor_cells {
	char mangohud[CELLS_BYTES_MAX], culprit[CELLS_BYTES_MAX];
};

static uint32_t first_sensors(size_t count)
{
	uint32_t sensors = 0;

	for (size_t i = 0; i < count; i++)
		sensors |= SENSOR_BIT(sensor_columns[i]);
	return sensors;
}

uint32_t frames_csv_sensors(void)
{
	return first_sensors(COUNT_OF(sensor_columns));
}

uint32_t frames_csv_mangohud_sensors(void)
{
	return first_sensors(MANGOHUD_SENSORS);
}

static void add_sensor_names(struct text *csv, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++)
		text_format(csv, ",%s", sensor_kinds[sensor_columns[i]].name);
}

/* Other tools split at every comma and ignore quoting, so separators and quotes are replaced. A leading apostrophe
 * stops a spreadsheet from running a name as a formula, and stops mangoplot from mistaking a name for its `fps`
 * column. */
static void add_name(struct text *csv, const char *name, const char *after)
{
	char plain[RUN_NAME_BYTES];

	TEXT_COPY_PLAIN(plain, name);

	const char *rest = plain + strspn(plain, " ,;");

	if (strspn(rest, "=+-@") > 0 || strcmp(rest, "fps") == 0)
		text_add(csv, "'");
	while (*rest) {
		size_t span = strcspn(rest, ",;\"");

		text_add_bytes(csv, rest, span);
		rest += span;
		if (*rest == '"') {
			text_add(csv, "'");
			rest++;
		} else if (*rest) {
			text_add(csv, " ");
			rest += strspn(rest, " ,;");
		}
	}
	text_add(csv, after);
}

void frames_csv_add_heading(struct text *csv, const struct run_info *run, const struct machine *machine)
{
	text_add(csv, SYSTEM_COLUMNS "\n");
	add_name(csv, machine->os, ",");
	add_name(csv, machine->cpu, ",");
	add_name(csv, run->gpu, ",");
	if (machine->ram_bytes > 0)
		text_format(csv, "%" PRIu64, machine->ram_bytes / 1024);
	text_add(csv, ",");
	add_name(csv, machine->kernel, ",");
	add_name(csv, run->driver, ",");
	add_name(csv, machine->governor, "\n");
	text_add(csv, "fps,frametime");
	add_sensor_names(csv, 0, MANGOHUD_SENSORS);
	text_add(csv, ",elapsed,frame,MsGPUBusy,cause");
	add_sensor_names(csv, MANGOHUD_SENSORS, COUNT_OF(sensor_columns));
	text_add(csv, "\n");
}

bool frames_csv_create(struct outfile *file, int folder, const struct run_info *run, const struct machine *machine)
{
	char buffer[FRAMES_CSV_HEADING_BYTES];
	struct text csv = TEXT_ON(buffer);

	frames_csv_add_heading(&csv, run, machine);
	return outfile_begin(file, folder, FRAMES_FILE, csv.data, csv.length);
}

static bool are_same(const struct sensors *a, const struct sensors *b)
{
	for (size_t i = 0; i < COUNT_OF(sensor_columns); i++)
		if (a->values[sensor_columns[i]] != b->values[sensor_columns[i]])
			return false;
	return a->present == b->present;
}

static void write_sensor_cells(struct sensor_cells *cells, const struct sensors *sensors)
{
	struct text mangohud = TEXT_ON(cells->mangohud), culprit = TEXT_ON(cells->culprit);

	for (size_t i = 0; i < COUNT_OF(sensor_columns); i++) {
		struct text *text = i < MANGOHUD_SENSORS ? &mangohud : &culprit;
		double value = sensors_get(sensors, sensor_columns[i]);

		text_add(text, ",");
		if (!isnan(value))
			text_format(text, "%.*f", sensor_kinds[sensor_columns[i]].decimals, value);
	}
}

static void add_row(struct text *csv, const struct frame_record *frame, const struct sensor_cells *cells)
{
	/* Readers refuse a frame whose length is 0. */
	double ms = ns_to_ms(MAX(frame->length_ns, NS_PER_US)), fps = 1000 / ms;

	text_format(csv, "%.*f,%.4f%s,%" PRId64 ",%" PRIu64 ",", fps < 1 ? 8 : 3, fps, ms, cells->mangohud, frame->t_ns,
	            frame->frame);
	if (frame->gpu_ns >= 0)
		text_format(csv, "%.4f", ns_to_ms(frame->gpu_ns));
	text_format(csv, ",%s%s\n", frame->slow ? cause_name(frame->cause) : "", cells->culprit);
}

size_t frames_csv_add_rows(struct text *csv, const struct frame_record *frames, size_t count)
{
	struct sensor_cells cells;
	size_t i = 0;

	for (; i < count && csv->capacity - csv->length >= FRAMES_CSV_ROW_BYTES; i++) {
		if (i == 0 || !are_same(&frames[i].sensors, &frames[i - 1].sensors))
			write_sensor_cells(&cells, &frames[i].sensors);
		add_row(csv, &frames[i], &cells);
	}
	return i;
}

bool frames_csv_add(struct outfile *file, const struct frame_record *frames, size_t count)
{
	char buffer[8192];
	struct text csv = TEXT_ON(buffer);

	for (size_t done = 0; done < count;) {
		done += frames_csv_add_rows(&csv, frames + done, count - done);
		if (!outfile_flush(file, &csv))
			return false;
	}
	return true;
}
