#include "cli/text/report_run.h"

#include <math.h>
#include <string.h>

#include "recording/words.h"

#define BAR_COLUMNS 40
#define CELL_BYTES 32
#define LEAST_SHARE_SHOWN 0.0005

/* Prints what the text holds, if anything, and empties it. */
static void flush_item(const struct page *page, const char *label, struct text *text)
{
	if (text->length > 0)
		page_item(page, REPORT_INDENT, label, REPORT_LABEL_WIDTH, text->data);
	*text = text_on(text->data, text->capacity);
}

static void add_listed(struct text *text, const char *label, const char *value)
{
	if (*value)
		text_format(text, "%s%s%s", text->length > 0 ? ", " : "", label, value);
}

void report_run_identity(const struct page *page, const struct run_summary *run_summary, const char *path)
{
	const struct run_info *run = &run_summary->run;
	char buffer[3 * PATH_MAX];
	struct text text = TEXT_ON(buffer);

	page_heading(page, "The run");
	add_listed(&text, "", run->game);
	add_listed(&text, "application ", strcmp(run->app, run->game) != 0 ? run->app : "");
	add_listed(&text, "engine ", strcmp(run->engine, run->game) != 0 ? run->engine : "");
	flush_item(page, "Game", &text);
	add_listed(&text, "", run->gpu);
	add_listed(&text, "driver ", run->driver);
	flush_item(page, "GPU", &text);
	if (run->started != 0)
		page_add_date(&text, run->started);
	flush_item(page, "Started", &text);
	if (run_summary->summary.length_ns > 0) {
		words_add_span(&text, run_summary->summary.length_ns);
		text_add(&text, ", ");
		text_add_counted(&text, run_summary->summary.frames, run_summary->is_sampled ? "sample" : "frame");
	}
	if (run_summary->summary.length_ns > 0 && run_summary->summary.phases.outside_frames > 0) {
		text_add(&text, " of play; ");
		words_add_span(&text, run_summary->summary.length_ns + outside_play_ns(&run_summary->summary.phases));
		text_add(&text, " in all");
	}
	flush_item(page, "Length", &text);
	/* Not wrapped, so that it can be copied. */
	text_add_plain(&text, path);
	fprintf(page->stream, "%*s%-*s%s\n", REPORT_INDENT, "", REPORT_LABEL_WIDTH, "Recording", buffer);
}

static void add_ms(struct text *text, const char *label, int64_t ns)
{
	text_add(text, ns >= 0 && text->length > 0 ? ", " : "");
	words_add_ms(text, label, ns);
}

static void add_fps(struct text *text, double fps, const char *meaning)
{
	if (!isfinite(fps))
		return;
	text_add(text, text->length > 0 ? "; " : "");
	words_add_figure(text, fps);
	text_format(text, " fps%s", meaning);
}

void report_run_rates(const struct page *page, const struct summary *summary)
{
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	if (summary->frames == 0)
		return;
	page_heading(page, "Frame rate");
	add_fps(&text, summary->fps, "");
	flush_item(page, "Average", &text);
	add_fps(&text, summary->low_1, " at the 99th percentile");
	flush_item(page, "1% low", &text);
	add_fps(&text, summary->low_1_avg, " averaged over the slowest 1% of frames");
	flush_item(page, isfinite(summary->low_1) ? "" : "1% low", &text);
	add_fps(&text, summary->low_01, " at the 99.9th percentile");
	flush_item(page, "0.1% low", &text);
	add_fps(&text, summary->low_01_avg, " averaged over the slowest 0.1% of frames");
	flush_item(page, isfinite(summary->low_01) ? "" : "0.1% low", &text);
	add_ms(&text, "median ", summary->p50_ns);
	add_ms(&text, "longest ", summary->max_ns);
	add_ms(&text, "mean on the GPU ", summary->gpu_mean_ns);
	flush_item(page, "Frame time", &text);
	text_add_count(&text, summary->over_25);
	text_add(&text, " over 25 ms, ");
	text_add_count(&text, summary->over_50);
	text_add(&text, " over 50 ms, ");
	text_add_count(&text, summary->over_100);
	text_add(&text, " over 100 ms");
	flush_item(page, "Long frames", &text);
	words_add_display(&text, &summary->display);
	flush_item(page, "To display", &text);
}

static void print_bar(const struct page *page, double share)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	long filled = lround(fmax(share * BAR_COLUMNS * 8, 1));

	for (long i = 0; i < filled / 8; i++)
		fputs("█", page->stream);
	fprintf(page->stream, "%s\n", eighths[filled % 8]);
}

void report_run_time(const struct page *page, const struct summary *summary)
{
	enum cause ranked[CAUSE_COUNT];
	size_t count = rank_parts(&summary->parts, ranked);

	if (count == 0 && summary->bound == BOUND_UNKNOWN)
		return;
	page_heading(page, "Where the time goes");
	if (summary->bound != BOUND_UNKNOWN)
		fprintf(page->stream, "%*s%s.\n", REPORT_INDENT, "", bound_phrase(summary->bound, &summary->parts));
	for (size_t i = 0; i < count; i++) {
		double share = share_of(summary->parts.ns[ranked[i]], parts_total_ns(&summary->parts));
		char cell[CELL_BYTES];
		struct text text = TEXT_ON(cell);

		if (share < LEAST_SHARE_SHOWN)
			break;
		words_add_share(&text, share);
		fprintf(page->stream, "%*s%-*s%4s  ", REPORT_INDENT, "", REPORT_LABEL_WIDTH, cause_name(ranked[i]), cell);
		print_bar(page, share);
	}
}

static void print_work_row(const struct page *page, const char *name, const char *count, const char *size,
                           const char *time, const char *longest)
{
	page_cell(page, "", REPORT_INDENT);
	page_cell(page, name, 28);
	fprintf(page->stream, "%11s%11s%11s%11s\n", count, size, time, longest);
}

static void print_mark(const struct page *page, const char *name, const struct work_mark *mark)
{
	char cells[4][CELL_BYTES];
	struct text count = TEXT_ON(cells[0]), size = TEXT_ON(cells[1]), time = TEXT_ON(cells[2]),
				longest = TEXT_ON(cells[3]);

	if (mark->count > 0)
		text_add_count(&count, mark->count);
	if (mark->bytes > 0)
		text_add_size(&size, mark->bytes);
	if (mark->ns > 0)
		text_add_duration(&time, mark->ns);
	if (mark->longest_ns > 0)
		text_add_duration(&longest, mark->longest_ns);
	print_work_row(page, name, page_or_dash(cells[0]), page_or_dash(cells[1]), page_or_dash(cells[2]),
	               page_or_dash(cells[3]));
}

void report_run_work(const struct page *page, const struct work *work)
{
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	if (work_has_marks(work)) {
		page_heading(page, "Work done, on any thread");
		print_work_row(page, "", "count", "size", "time", "longest");
	}
	for (enum work_kind kind = 0; kind < WORK_KIND_COUNT; kind++)
		if (!mark_is_empty(&work->marks[kind]))
			print_mark(page, work_kind_phrase(kind), &work->marks[kind]);
	for (size_t i = 0; i < work->game_mark_count; i++)
		print_mark(page, work->game_marks[i].name, &work->game_marks[i].mark);
	words_add_threads(&text, work);
	if (text.length > 0) {
		page_heading(page, "Frame threads, by time on a processor");
		page_paragraph(page, REPORT_INDENT, buffer);
	}
}

void report_run_problems(const struct page *page, const struct run_summary *run_summary)
{
	char buffer[CELL_BYTES * 4];

	if (run_summary->message_count > 0)
		page_heading(page, "Problems");
	for (size_t i = 0; i < MIN(run_summary->message_count, RUN_SUMMARY_MESSAGES_MAX); i++) {
		TEXT_PRINT(buffer, "at %.1f s", ns_to_s(run_summary->messages[i].at_ns));
		page_item(page, REPORT_INDENT, buffer, REPORT_LABEL_WIDTH, run_summary->messages[i].text);
	}
	if (run_summary->message_count > RUN_SUMMARY_MESSAGES_MAX) {
		struct text more = TEXT_ON(buffer);

		text_add_count(&more, run_summary->message_count - RUN_SUMMARY_MESSAGES_MAX);
		text_add(&more, " more can be found in " LOG_FILE ".");
		page_paragraph(page, REPORT_INDENT, buffer);
	}
}
