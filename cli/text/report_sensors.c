#include "cli/text/report_sections.h"
#include "recording/read/decode.h"
#include "recording/words.h"

#define LABEL_COLUMNS 18
#define FIGURE_COLUMNS 8
/* If a sensor was read for less than this share of the run, its row says for how long. */
#define WHOLE_SHARE 0.9

static int64_t get_ns(const json_t *object, const char *key)
{
	return (int64_t)(fmin(fmax(decode_amount(object, key), 0), 1e8) * (double)NS_PER_S);
}

static void print_sensor(const struct page *page, const struct sensor_kind *kind, const json_t *figures, int64_t run_ns)
{
	double mean = decode_amount(figures, "mean"), peak = decode_amount(figures, "peak");
	int64_t read_ns = get_ns(figures, "seconds");

	if (isnan(mean) || isnan(peak))
		return;
	fprintf(page->stream, "%*s%-*s%*.*f%*.*f %s", REPORT_INDENT, "", LABEL_COLUMNS, kind->label, FIGURE_COLUMNS,
	        kind->decimals, mean, FIGURE_COLUMNS, kind->decimals, peak, kind->unit);
	if ((double)read_ns < WHOLE_SHARE * (double)run_ns)
		fprintf(page->stream, ", read for %s", SPAN(read_ns));
	fputc('\n', page->stream);
}

static void print_throttling(const struct page *page, const json_t *throttling)
{
	struct text text = EMPTY_TEXT(PARAGRAPH_BYTES);
	int64_t watched_ns = get_ns(throttling, "watched_s"), throttled_ns = get_ns(throttling, "throttled_s");
	const char *joint = ": ";

	if (!watched_ns)
		return;
	if (throttled_ns)
		text_format(&text, "The GPU reported throttling for %s of %s", SPAN(throttled_ns), SPAN(watched_ns));
	else
		text_format(&text, "The GPU reported no throttling in %s", SPAN(watched_ns));
	for (unsigned i = 0; i < THROTTLE_REASONS; i++) {
		int64_t reason_ns = get_ns(json_object_get(throttling, "reasons"), throttle_name(1u << i));

		if (!reason_ns)
			continue;
		text_format(&text, "%s%s %s", joint, throttle_name(1u << i), SPAN(reason_ns));
		joint = ", ";
	}
	text_add(&text, throttled_ns ? ". That alone proves no slowdown: many cards work at their power limit." : ".");
	page_paragraph(page, REPORT_INDENT, text.data);
}

void report_sensors(const struct page *page, const json_t *report)
{
	const json_t *sensors = json_object_get(report, "sensors"), *throttling = json_object_get(report, "throttling");

	if (json_object_size(sensors) + json_object_size(throttling) == 0)
		return;
	page_heading(page, "Sensors");
	if (json_object_size(sensors) > 0)
		fprintf(page->stream, "%*s%*s\n", REPORT_INDENT + LABEL_COLUMNS + FIGURE_COLUMNS, "mean", FIGURE_COLUMNS,
		        "peak");
	for (enum sensor sensor = 0; sensor < SENSOR_COUNT; sensor++)
		print_sensor(page, &sensor_kinds[sensor], json_object_get(sensors, sensor_kinds[sensor].name),
		             get_ns(report, "seconds"));
	print_throttling(page, throttling);
}
