#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/text/report_sections.h"
#include "recording/read/decode.h"
#include "recording/words.h"

#define ITEM_LABEL_BYTES 32
#define ITEMS_SHOWN_MAX 40
#define PLACE_CAUSES_SHOWN 3

/* Fills in the label and the paragraph for one item of a list. */
typedef void describer(struct text *label, struct text *text, const json_t *item);

static void print_items(const struct page *page, const json_t *items, describer *describe)
{
	size_t count = json_array_size(items);

	for (size_t i = 0; i < MIN(count, ITEMS_SHOWN_MAX); i++) {
		struct text label = EMPTY_TEXT(ITEM_LABEL_BYTES), text = EMPTY_TEXT(PARAGRAPH_BYTES);

		describe(&label, &text, json_array_get(items, i));
		text_add(&label, " ");
		page_item(page, REPORT_INDENT, label.data, REPORT_LABEL_WIDTH, text.data);
	}
	if (count > ITEMS_SHOWN_MAX)
		page_paragraph(page, REPORT_INDENT, "More can be found in " LOG_FILE ".");
}

static void print_list(const struct page *page, const char *heading, const json_t *items, describer *describe)
{
	if (json_array_size(items) > 0)
		page_heading(page, heading);
	print_items(page, items, describe);
}

static void add_time(struct text *label, const json_t *event)
{
	text_format(label, "at %.1f s", ns_to_s(decode_time_ns(event)));
}

static void add_losses(struct text *text, const struct cause_loss causes[CAUSE_COUNT])
{
	struct cause_loss total = total_loss(causes);
	enum cause ranked[CAUSE_COUNT];
	size_t count = rank_losses(causes, ranked);

	text_format(text, "; %s", count > 0 ? PHRASE(words_add_cost, &total) : "no stutters");
	for (size_t i = 0; i < MIN(count, PLACE_CAUSES_SHOWN); i++)
		text_format(text, "%s%s %s", i == 0 ? ": " : ", ", cause_name(ranked[i]), DURATION(causes[ranked[i]].lost_ns));
}

static void describe_segment(struct text *label, struct text *text, const json_t *event)
{
	struct summary summary;

	decode_summary(event, &summary);
	text_format(label, "to %.1f s", ns_to_s(summary.t_ns));
	text_format(text, "%s: %s", page_or_dash(summary.name), COUNTED(summary.frames, "frame"));
	if (isfinite(summary.fps) && isfinite(summary.low_1))
		text_format(text, ", %.1f fps, 1%% low %.1f fps", summary.fps, summary.low_1);
	add_losses(text, summary.causes);
	if (work_has_marks(&summary.work))
		text_format(text, ". Work: %s", PHRASE(words_add_marks, &summary.work));
}

static void describe_place(struct text *label, struct text *text, const json_t *item)
{
	struct place place;

	decode_place(item, &place);
	text_add(label, place.is_segment ? "segment" : "scene");
	text_format(text, "%s: %s", page_or_dash(place.name), COUNTED(place.visits, "visit"));
	if (place.length_ns >= 0)
		text_format(text, ", %s", SPAN(place.length_ns));
	add_losses(text, place.causes);
}

static void add_bytes(struct text *text, const json_t *event, const char *key, const char *what)
{
	if (decode_count(event, key) > 0)
		text_format(text, ", %s%s", PHRASE(text_add_size, decode_count(event, key)), what);
}

static void describe_scene(struct text *label, struct text *text, const json_t *event)
{
	add_time(label, event);
	text_add_plain(text, decode_string(event, "name"));
	text_add(text, json_is_true(json_object_get(event, "inferred")) ? " (inferred) " : " ");
	text_add_plain(text, decode_string(event, "step"));
	add_bytes(text, event, "read_bytes", " read");
	add_bytes(text, event, "allocated_bytes", " allocated");
}

static void describe_growth(struct text *label, struct text *text, const json_t *item)
{
	void (*add)(struct text *, uint64_t) = decode_is(item, "unit", "bytes") ? text_add_size : text_add_count;
	uint64_t from = decode_count(item, "from"), to = decode_count(item, "to");

	text_format(label, "+%s", PHRASE(add, to > from ? to - from : 0));
	text_format(text, "%s: %s, then %s", PLAIN(decode_string(item, "name")), PHRASE(add, from), PHRASE(add, to));
}

static void print_growth(const struct page *page, const json_t *counts)
{
	print_list(page,
	           FORMATTED("What grew between %.0f s and %.0f s", decode_number(counts, "since_t"),
	                     ns_to_s(decode_time_ns(counts))),
	           json_object_get(counts, "grown"), describe_growth);
}

static void describe_capture(struct text *label, struct text *text, const json_t *event)
{
	add_time(label, event);
	text_add_plain(text, decode_string(event, "folder"));
}

static void describe_message(struct text *label, struct text *text, const json_t *event)
{
	add_time(label, event);
	text_add_plain(text, decode_string(event, "text"));
}

void report_run_events(const struct page *page, const json_t *report_fields)
{
	print_list(page, "Segments", json_object_get(report_fields, "segments"), describe_segment);
	print_list(page, "Stutter map", json_object_get(report_fields, "map"), describe_place);
	print_list(page, "Scenes", json_object_get(report_fields, "scenes"), describe_scene);
	print_growth(page, json_object_get(report_fields, "growth"));
	print_list(page, "Captures", json_object_get(report_fields, "captures"), describe_capture);
	print_list(page, "The game's messages", json_object_get(report_fields, "game_messages"), describe_message);
}

static void describe_frame(struct text *label, struct text *text, const json_t *item)
{
	struct slow_frame frame;

	decode_slow(item, &frame);
	text_format(label, "frame %" PRIu64, frame.frame);
	text_add_duration(text, MAX(frame.length_ns, 0));
	if (*decode_string(item, "cause"))
		text_format(text, ", slow for %s", cause_name(frame.cause));
	text_add(text, parts_total_ns(&frame.parts) > 0 ? ": " : "");
	words_add_parts(text, &frame.parts);
}

void report_run_events_last_moments(const struct page *page, const json_t *moments)
{
	struct text text = EMPTY_TEXT(PARAGRAPH_BYTES);

	if (!moments)
		return;
	page_heading(page, "The last moments, from the flight recorder");
	text_format(&text, "The last frame ended at %.1f s. ", ns_to_s(decode_time_ns(moments)));
	text_format(&text, "The %.1f s before held %s, the longest %.1f ms, and %s.", decode_number(moments, "seconds"),
	            COUNTED(decode_count(moments, "frames"), "frame"), decode_number(moments, "max_ms"),
	            COUNTED(decode_count(moments, "stutters"), "slow frame"));
	page_paragraph(page, REPORT_INDENT, text.data);
	print_items(page, json_object_get(moments, "last"), describe_frame);
}
