#include <math.h>
#include <string.h>

#include "cli/model/advice.h"
#include "cli/model/ending.h"
#include "cli/model/run_summary_words.h"
#include "cli/report.h"
#include "cli/text/report_episodes.h"
#include "cli/text/report_frames.h"
#include "cli/text/report_gpu.h"
#include "cli/text/report_profile.h"
#include "cli/text/report_run.h"
#include "cli/text/report_run_events.h"
#include "cli/text/report_sensors.h"
#include "cli/text/report_trials.h"
#include "cli/text/report_zones.h"
#include "cli/text/shell.h"
#include "recording/read/decode.h"
#include "recording/words.h"

/* In a pipe or a file it stays on one line, for scripts to find. */
static void print_verdict(const struct page *page, const struct run_summary *run_summary)
{
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	run_summary_add_verdict(&text, run_summary);
	page_bold(page, true);
	if (page->terminal)
		page_paragraph(page, 0, buffer);
	else
		fprintf(page->stream, "%s\n", buffer);
	page_bold(page, false);
}

/* What the reader must know before trusting the figures. */
static void print_caveats(const struct page *page, const struct run_summary *run_summary)
{
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	ending_add_words(&text, run_summary);
	report_episodes_add_outside(&text, &run_summary->summary);
	if (run_summary->stopped.count > 0) {
		text_add(&text, text.length > 0 ? " " : "");
		text_add(&text, "The process was stopped for ");
		words_add_span(&text, run_summary->stopped.lost_ns);
		text_add(&text, ", which is left out of all figures.");
	}
	if (text.length > 0)
		page_paragraph(page, 0, buffer);
}

static void print_loss(const struct page *page, const struct run_summary *run_summary, enum cause cause)
{
	const struct cause_loss *loss = &run_summary->summary.causes[cause];
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	text_add_duration(&text, loss->lost_ns);
	text_add(&text, " (");
	words_add_share(&text, share_of(loss->lost_ns, total_loss(run_summary->summary.causes).lost_ns));
	text_add(&text, ") in ");
	words_add_losses(&text, loss);
	run_summary_add_thread(&text, run_summary, cause);
	page_cell(page, "", REPORT_INDENT);
	page_bold(page, true);
	page_cell(page, cause_name(cause), REPORT_LABEL_WIDTH);
	page_bold(page, false);
	page_wrap(page, REPORT_INDENT + REPORT_LABEL_WIDTH, buffer);
}

static void print_patterns(const struct page *page, const struct patterns *patterns, enum cause cause)
{
	for (size_t i = 0; i < patterns->count; i++) {
		char buffer[PARAGRAPH_BYTES];
		struct text text = TEXT_ON(buffer);

		if (patterns->found[i].cause != cause)
			continue;
		advice_add_pattern(&text, &patterns->found[i]);
		page_item(page, DETAIL_INDENT, "Pattern", DETAIL_LABEL_WIDTH, buffer);
	}
}

static void print_causes(const struct page *page, const struct loaded_run *run)
{
	const struct run_summary *run_summary = run->summary;
	enum cause ranked[CAUSE_COUNT];
	size_t count = rank_losses(run_summary->summary.causes, ranked);

	for (size_t i = 0; i < count; i++) {
		char buffer[PARAGRAPH_BYTES];
		struct text room = TEXT_ON(buffer);
		struct advice advice = report_advice(run, ranked[i], &room);

		if (i == 0)
			page_heading(page, "Causes of stutter, by time lost");
		else
			fputc('\n', page->stream);
		print_loss(page, run_summary, ranked[i]);
		print_patterns(page, &run_summary->patterns, ranked[i]);
		page_item(page, DETAIL_INDENT, "Player", DETAIL_LABEL_WIDTH, advice.player);
		page_item(page, DETAIL_INDENT, "Developer", DETAIL_LABEL_WIDTH, advice.developer);
	}
}

void report_print_text(FILE *stream, const struct loaded_run *run, bool all_zones)
{
	const struct run_summary *run_summary = run->summary;
	const char *caveat = decode_string(run->report, "caveat");
	struct page page = page_on(stream);

	print_verdict(&page, run_summary);
	print_caveats(&page, run_summary);
	if (*caveat)
		page_paragraph(&page, 0, caveat);
	report_run_identity(&page, run_summary, run->path);
	report_run_events_frames(&page, &run->series);
	report_run_rates(&page, &run_summary->summary);
	report_run_time(&page, &run_summary->summary);
	report_trials(&page, run_summary->run_events);
	print_causes(&page, run);
	report_frames_worst(&page, run);
	report_episodes(&page, run_summary);
	if (run->profile)
		report_profile_sections(&page, run);
	report_frames_on_gpu(&page, &run_summary->gpu_stutters);
	report_zones_run(&page, run->report, false, all_zones);
	report_sensors(&page, run->report);
	report_gpu_idle(&page, run->report);
	report_gpu_counters(&page, "Counters, per frame", run->report, run->report);
	report_gpu_recording(&page, run->report);
	report_zones_run(&page, run->report, true, all_zones);
	report_run_events_last_moments(&page, json_object_get(run->report, "last_moments"));
	report_run_events(&page, run_summary->run_events);
	report_run_work(&page, &run_summary->summary.work);
	report_run_problems(&page, run_summary);
}

static void print_figures_briefly(const struct page *page, const struct run_summary *run_summary)
{
	const struct summary *summary = &run_summary->summary;
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	text_format(&text, "culprit: %s", run_summary->run.game[0] ? run_summary->run.game : "the game");
	if (summary->frames > 0 && summary->length_ns > 0) {
		text_add(&text, " ran ");
		text_add_counted(&text, summary->frames, "frame");
		text_add(&text, " in ");
		words_add_span(&text, summary->length_ns);
		words_add_fps(&text, ": ", summary->fps);
		words_add_fps(&text, ", 1% low ", summary->low_1);
	} else {
		text_add(&text, summary->phases.outside_frames > 0 ? " was never in play" : " presented only briefly");
	}
	text_add(&text, ".");
	page_paragraph(page, 0, buffer);
	if (summary->bound != BOUND_UNKNOWN)
		fprintf(page->stream, "%s.\n", bound_phrase(summary->bound, &summary->parts));
}

static void print_report_hint(FILE *stream, const char *path)
{
	char plain[3 * PATH_MAX];

	TEXT_COPY_PLAIN(plain, path);
	fprintf(stream, "For details and advice: culprit report %s\n", shell_word(plain).text);
}

void report_print_brief(FILE *stream, const struct run_summary *run_summary, const char *path)
{
	struct page page = page_on(stream);
	enum cause ranked[CAUSE_COUNT];
	size_t count = rank_losses(run_summary->summary.causes, ranked);

	fputc('\n', stream);
	print_figures_briefly(&page, run_summary);
	report_zones_heaviest(&page, run_summary->run_events);
	print_verdict(&page, run_summary);
	for (size_t i = 0; i < count; i++) {
		print_loss(&page, run_summary, ranked[i]);
		print_patterns(&page, &run_summary->patterns, ranked[i]);
	}
	report_trials_briefly(&page, run_summary->run_events);
	print_caveats(&page, run_summary);
	if (*path)
		print_report_hint(stream, path);
}
