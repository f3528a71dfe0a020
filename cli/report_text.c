#include <math.h>
#include <string.h>

#include "cli/advice.h"
#include "cli/digest_words.h"
#include "cli/ending.h"
#include "cli/report.h"
#include "cli/report_course.h"
#include "cli/report_episodes.h"
#include "cli/report_frames.h"
#include "cli/report_gpu.h"
#include "cli/report_profile.h"
#include "cli/report_run.h"
#include "cli/report_sensors.h"
#include "cli/report_trials.h"
#include "cli/report_zones.h"
#include "cli/shell.h"
#include "recording/decode.h"
#include "recording/words.h"

/* In a pipe or a file it stays on one line, for scripts to find. */
static void print_verdict(const struct page *page, const struct digest *digest)
{
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	digest_add_verdict(&text, digest);
	page_bold(page, true);
	if (page->terminal)
		page_paragraph(page, 0, buffer);
	else
		fprintf(page->stream, "%s\n", buffer);
	page_bold(page, false);
}

/* What the reader must know before trusting the figures. */
static void print_caveats(const struct page *page, const struct digest *digest)
{
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	ending_add_words(&text, digest);
	report_episodes_add_outside(&text, &digest->summary);
	if (digest->stopped.count > 0) {
		text_add(&text, text.length > 0 ? " " : "");
		text_add(&text, "The process was stopped for ");
		words_add_span(&text, digest->stopped.lost_ns);
		text_add(&text, ", which is left out of all figures.");
	}
	if (text.length > 0)
		page_paragraph(page, 0, buffer);
}

static void print_loss(const struct page *page, const struct digest *digest, enum cause cause)
{
	const struct cause_loss *loss = &digest->summary.causes[cause];
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	text_add_duration(&text, loss->lost_ns);
	text_add(&text, " (");
	words_add_share(&text, share_of(loss->lost_ns, total_loss(digest->summary.causes).lost_ns));
	text_add(&text, ") in ");
	words_add_losses(&text, loss);
	digest_add_thread(&text, digest, cause);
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

static void print_causes(const struct page *page, const struct subject *subject)
{
	const struct digest *digest = subject->digest;
	enum cause ranked[CAUSE_COUNT];
	size_t count = rank_losses(digest->summary.causes, ranked);

	for (size_t i = 0; i < count; i++) {
		char buffer[PARAGRAPH_BYTES];
		struct text room = TEXT_ON(buffer);
		struct advice advice = report_advice(subject, ranked[i], &room);

		if (i == 0)
			page_heading(page, "Causes of stutter, by time lost");
		else
			fputc('\n', page->stream);
		print_loss(page, digest, ranked[i]);
		print_patterns(page, &digest->patterns, ranked[i]);
		page_item(page, DETAIL_INDENT, "Player", DETAIL_LABEL_WIDTH, advice.player);
		page_item(page, DETAIL_INDENT, "Developer", DETAIL_LABEL_WIDTH, advice.developer);
	}
}

void report_print_text(FILE *stream, const struct subject *subject, bool all_zones)
{
	const struct digest *digest = subject->digest;
	const char *caveat = decode_string(subject->report, "caveat");
	struct page page = page_on(stream);

	print_verdict(&page, digest);
	print_caveats(&page, digest);
	if (*caveat)
		page_paragraph(&page, 0, caveat);
	report_run_identity(&page, digest, subject->path);
	report_course_frames(&page, &subject->series);
	report_run_rates(&page, &digest->summary);
	report_run_time(&page, &digest->summary);
	report_trials(&page, digest->course);
	print_causes(&page, subject);
	report_frames_worst(&page, subject);
	report_episodes(&page, digest);
	if (subject->profile)
		report_profile_sections(&page, subject);
	report_frames_on_gpu(&page, &digest->gpu_stutters);
	report_zones_run(&page, subject->report, false, all_zones);
	report_sensors(&page, subject->report);
	report_gpu_idle(&page, subject->report);
	report_gpu_counters(&page, "Counters, per frame", subject->report, subject->report);
	report_gpu_recording(&page, subject->report);
	report_zones_run(&page, subject->report, true, all_zones);
	report_course_last_moments(&page, json_object_get(subject->report, "last_moments"));
	report_course(&page, digest->course);
	report_run_work(&page, &digest->summary.work);
	report_run_problems(&page, digest);
}

static void add_rate(struct text *text, const char *label, double fps)
{
	if (!isfinite(fps))
		return;
	text_add(text, label);
	words_add_figure(text, fps);
	text_add(text, " fps");
}

static void print_figures_briefly(const struct page *page, const struct digest *digest)
{
	const struct summary *summary = &digest->summary;
	char buffer[PARAGRAPH_BYTES];
	struct text text = TEXT_ON(buffer);

	text_format(&text, "culprit: %s", digest->run.game[0] ? digest->run.game : "the game");
	if (summary->frames > 0 && summary->length_ns > 0) {
		text_add(&text, " ran ");
		text_add_counted(&text, summary->frames, "frame");
		text_add(&text, " in ");
		words_add_span(&text, summary->length_ns);
		add_rate(&text, ": ", summary->fps);
		add_rate(&text, ", 1% low ", summary->low_1);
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

void report_print_brief(FILE *stream, const struct digest *digest, const char *path)
{
	struct page page = page_on(stream);
	enum cause ranked[CAUSE_COUNT];
	size_t count = rank_losses(digest->summary.causes, ranked);

	fputc('\n', stream);
	print_figures_briefly(&page, digest);
	report_zones_heaviest(&page, digest->course);
	print_verdict(&page, digest);
	for (size_t i = 0; i < count; i++) {
		print_loss(&page, digest, ranked[i]);
		print_patterns(&page, &digest->patterns, ranked[i]);
	}
	report_trials_briefly(&page, digest->course);
	print_caveats(&page, digest);
	if (*path)
		print_report_hint(stream, path);
}
