#include <inttypes.h>

#include "cli/text/report_sections.h"
#include "recording/read/decode.h"
#include "recording/write/recording_trials.h"

#define SHOWN_MAX 20
#define SHOWN_BRIEFLY_MAX 3
#define SIDE_LABEL_WIDTH 3

static void print_side(const struct page *page, int indent, const char *label, const json_t *side)
{
	struct text text = EMPTY_TEXT(PARAGRAPH_BYTES);
	const struct ab_figures figures = {
		.frames = decode_count(side, "frames"),
		.stutters = decode_count(side, "stutters"),
		.mean_ms = decode_amount(side, "mean_ms"),
		.p99_ms = decode_amount(side, "p99_ms"),
	};

	text_add_plain(&text, decode_string(side, "options"));
	if (figures.mean_ms > 0 && figures.p99_ms > 0)
		text_format(&text, ": %s", PHRASE(log_text_ab_figures, &figures));
	page_item(page, indent, label, SIDE_LABEL_WIDTH, text.data);
}

static size_t first_shown(const json_t *list, size_t most)
{
	return json_array_size(list) - MIN(json_array_size(list), most);
}

static void print_trials(const struct page *page, int indent, const json_t *trials, size_t most)
{
	for (size_t i = first_shown(trials, most); i < json_array_size(trials); i++) {
		const json_t *trial = json_array_get(trials, i);

		page_paragraph(
			page, indent,
			FORMATTED("A/B trial %" PRIu64 ": %s", decode_count(trial, "trial"), PLAIN(decode_string(trial, "text"))));
		print_side(page, indent + REPORT_INDENT, "A", json_object_get(trial, "a"));
		print_side(page, indent + REPORT_INDENT, "B", json_object_get(trial, "b"));
	}
}

static void print_placement(const struct page *page, const json_t *event)
{
	page_item(page, REPORT_INDENT, FORMATTED("at %.1f s ", ns_to_s(decode_time_ns(event))), REPORT_LABEL_WIDTH,
	          PLAIN(decode_string(event, "text")));
}

void report_trials(const struct page *page, const json_t *report_fields)
{
	const json_t *trials = json_object_get(report_fields, "ab"),
				 *placement = json_object_get(report_fields, "placement");

	if (trials)
		page_heading(page, "A/B runs");
	print_trials(page, REPORT_INDENT, trials, SHOWN_MAX);
	if (placement)
		page_heading(page, "Placement");
	for (size_t i = first_shown(placement, SHOWN_MAX); i < json_array_size(placement); i++)
		print_placement(page, json_array_get(placement, i));
}

void report_trials_briefly(const struct page *page, const json_t *report_fields)
{
	print_trials(page, 0, json_object_get(report_fields, "ab"), SHOWN_BRIEFLY_MAX);
}
