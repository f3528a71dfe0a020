#include <math.h>
#include <string.h>

#include "cli/text/report_sections.h"
#include "recording/read/decode.h"
#include "recording/words_gpu.h"

#define NAME_COLUMNS_MAX 44
#define VALUE_COLUMNS 14

void report_gpu_idle(const struct page *page, const json_t *holder)
{
	struct gpu_idle idle;

	decode_gpu_idle(json_object_get(holder, "gpu_idle"), &idle);
	if (idle.frames == 0)
		return;
	page_heading(page, "GPU idle time");
	page_paragraph(page, REPORT_INDENT, PHRASE(words_add_idle, &idle));
}

static int name_columns(json_t *counters)
{
	int width = 0;

	for (void *each = json_object_iter(counters); each; each = json_object_iter_next(counters, each)) {
		char name[COUNTER_NAME_BYTES];

		TEXT_COPY_PLAIN(name, json_object_iter_key(each));

		int columns = page_columns(name);

		width = CLAMP(columns, width, NAME_COLUMNS_MAX);
	}
	return width;
}

static void print_counter(const struct page *page, const char *name, int width, double value, const json_t *info)
{
	char plain[COUNTER_NAME_BYTES];

	TEXT_COPY_PLAIN(plain, name);
	page_cell(page, "", 2 * REPORT_INDENT);
	page_cell(page, plain, width);
	fprintf(page->stream, "  %*s%s\n", VALUE_COLUMNS, PHRASE(words_add_reading, value, decode_string(info, "unit")),
	        json_is_true(json_object_get(info, "takes_turns")) ? "  *" : "");
}

/* The recording lists the counters grouped by category. */
void report_gpu_counters(const struct page *page, const char *heading, const json_t *holder, const json_t *report)
{
	json_t *counters = json_object_get(holder, "counters");
	const char *category = "";
	int width = name_columns(counters);
	bool any_takes_turns = false;

	if (json_object_size(counters) > 0)
		page_heading(page, heading);
	for (void *each = json_object_iter(counters); each; each = json_object_iter_next(counters, each)) {
		const json_t *value = json_object_iter_value(each);
		const json_t *info = json_object_get(json_object_get(report, "counter_info"), json_object_iter_key(each));

		if (!json_is_number(value))
			continue;
		if (strcmp(category, decode_string(info, "category")) != 0) {
			char plain[COUNTER_NAME_BYTES];

			category = decode_string(info, "category");
			TEXT_COPY_PLAIN(plain, *category ? category : "Other");
			page_paragraph(page, REPORT_INDENT, plain);
		}
		print_counter(page, json_object_iter_key(each), width, json_number_value(value), info);
		any_takes_turns |= json_is_true(json_object_get(info, "takes_turns"));
	}
	if (any_takes_turns)
		page_paragraph(page, REPORT_INDENT, "* Gathered in turns, so in only some of the frames.");
}

static void print_time(const struct page *page, const char *label, double ms, const char *meaning)
{
	char plain[REPORT_LABEL_WIDTH];

	TEXT_COPY_PLAIN(plain, label);
	if (!isnan(ms))
		page_item(page, REPORT_INDENT, plain, REPORT_LABEL_WIDTH, FORMATTED("%s %s", FINE_MS(ms), PLAIN(meaning)));
}

void report_gpu_recording(const struct page *page, const json_t *holder)
{
	const json_t *recording = json_object_get(holder, "recording");
	json_t *inside = json_object_get(recording, "inside");
	char buffer[2 * COUNTER_NAME_BYTES];

	if (json_object_size(recording) == 0)
		return;
	page_heading(page, "Recording commands, per frame");
	print_time(page, "In all", decode_amount(recording, "ms"), "of CPU time");
	for (void *each = json_object_iter(inside); each; each = json_object_iter_next(inside, each))
		print_time(page, json_object_iter_key(each), decode_amount(inside, json_object_iter_key(each)), "");
	TEXT_PRINT(buffer, "in one %s", decode_string(recording, "slowest"));
	print_time(page, "Slowest", decode_amount(recording, "slowest_ms"), buffer);
}
