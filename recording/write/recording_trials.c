#include "recording/write/recording_trials.h"

#include <inttypes.h>
#include <math.h>

#include "recording/events/emit.h"
#include "recording/events/encode.h"
#include "recording/events/log_text.h"
#include "recording/words.h"
#include "recording/write/recording_private.h"

#define VERDICT_BYTES 1536

static const char *const side_names[] = { "A", "B" };

void log_text_ab_figures(struct text *text, const struct ab_figures *figures)
{
	words_add_figure(text, 1000 / figures->mean_ms);
	text_format(text, " fps, %.2f ms a frame, 1%% low ", figures->mean_ms);
	words_add_figure(text, 1000 / figures->p99_ms);
	text_add(text, " fps, ");
	text_add_counted(text, figures->stutters, "stutter");
	text_add(text, " in ");
	text_add_counted(text, figures->frames, "frame");
}

static void add_change(struct text *text, struct ab_change change)
{
	text_format(text, "%+.1f%% (95%% interval %+.1f%% to %+.1f%%)", 100 * change.share, 100 * change.low,
	            100 * change.high);
}

static void add_verdict(struct text *text, const struct ab_event *event)
{
	static const char *const verdicts[] = {
		[AB_NO_SURE_DIFFERENCE] = "There is no sure difference",
		[AB_B_FASTER] = "B is faster",
		[AB_B_SLOWER] = "B is slower",
	};
	const struct ab_result *result = &event->result;
	uint64_t blocks = result->rounds * AB_ROUND_BLOCKS;

	if (result->verdict == AB_TOO_FEW_BLOCKS) {
		text_format(text, "There are too few blocks to tell: %" PRIu64 " in whole rounds, and %d are needed.", blocks,
		            AB_ROUNDS_MIN * AB_ROUND_BLOCKS);
	} else {
		text_format(text, "%s. Over %" PRIu64 " blocks, B changes the mean frame time by ", verdicts[result->verdict],
		            blocks);
		add_change(text, result->mean);
		text_add(text, ", and the 99th percentile by ");
		add_change(text, result->p99);
		text_add(text, ".");
	}
	if (result->rounds_left_out)
		text_format(text, " Pauses, stops or lost focus left out %" PRIu64 " more.",
		            result->rounds_left_out * AB_ROUND_BLOCKS);
	if (event->option_count > 1)
		text_format(text, " The %zu options change together, so their effects cannot be told apart.",
		            event->option_count);
	text_add(text, event->caveats);
}

static void log_text_start_of_trial(struct text *text, const struct ab_event *event)
{
	text_format(text, " begins, in blocks of %g s in the order A B B A.", ns_to_s(event->block_ns));
	if (event->option_count > 1)
		text_format(text, " Its %zu options change together.", event->option_count);
	for (size_t side = 0; side < COUNT_OF(side_names); side++)
		text_format(text, NEXT_LINE "%s is %s.", side_names[side], event->options[side]);
}

static void log_text_block(struct text *text, const struct ab_block *block)
{
	static const char *const flaws[] = {
		[AB_FLAW_PAUSE] = "the game paused, or presented too few frames",
		[AB_FLAW_STOP] = "the process was stopped",
		[AB_FLAW_FOCUS] = "the game did not have the focus",
	};

	text_format(text, ", block %" PRIu64 " (%s): ", block->number, side_names[block->is_b]);
	if (block->flaw)
		text_format(text, "%s, so this round is left out", flaws[block->flaw]);
	else
		log_text_ab_figures(text, &block->figures);
	text_add(text, ".");
}

static void log_text_result(struct text *text, const struct ab_event *event)
{
	text_add(text, event->kind == AB_EVENT_END ? " has ended. " : " so far. ");
	add_verdict(text, event);
	for (size_t side = 0; event->result.rounds && side < COUNT_OF(side_names); side++) {
		text_format(text, NEXT_LINE "%s (%s): ", side_names[side], event->options[side]);
		log_text_ab_figures(text, &event->result.sides[side]);
		text_add(text, ".");
	}
}

static void encode_figures(struct text *json, const struct ab_figures *figures)
{
	emit_count(json, "frames", figures->frames);
	if (!figures->frames)
		return;
	emit_real(json, "seconds", ns_to_s(figures->length_ns), 3);
	emit_real(json, "fps", 1000 / figures->mean_ms, 3);
	emit_real(json, "mean_ms", figures->mean_ms, 4);
	emit_real(json, "p99_ms", figures->p99_ms, 4);
	emit_real(json, "low_1", 1000 / figures->p99_ms, 3);
	emit_count(json, "stutters", figures->stutters);
}

static void encode_block(struct text *json, const struct ab_block *block)
{
	static const char *const flaws[] = {
		[AB_FLAW_PAUSE] = "pause", [AB_FLAW_STOP] = "stop", [AB_FLAW_FOCUS] = "focus"
	};

	emit_count(json, "block", block->number);
	emit_string(json, "side", side_names[block->is_b]);
	emit_real(json, "from_s", ns_to_s(block->start_ns), 6);
	emit_real(json, "to_s", ns_to_s(block->end_ns), 6);
	emit_string(json, "left_out", flaws[block->flaw]);
	encode_figures(json, &block->figures);
}

static void encode_change(struct text *json, const char *key, struct ab_change change)
{
	if (isnan(change.share))
		return;
	emit_open(json, key, '{');
	emit_real(json, "percent", 100 * change.share, 3);
	emit_real(json, "low", 100 * change.low, 3);
	emit_real(json, "high", 100 * change.high, 3);
	emit_close(json, '}');
}

static void encode_result(struct text *json, const struct ab_event *event)
{
	static const char *const verdicts[] = {
		[AB_TOO_FEW_BLOCKS] = "too-few-blocks",
		[AB_NO_SURE_DIFFERENCE] = "no-sure-difference",
		[AB_B_FASTER] = "b-faster",
		[AB_B_SLOWER] = "b-slower",
	};
	const struct ab_result *result = &event->result;
	char buffer[VERDICT_BYTES];
	struct text verdict = TEXT_ON(buffer);

	emit_real(json, "block_s", ns_to_s(event->block_ns), 3);
	emit_count(json, "blocks", result->rounds * AB_ROUND_BLOCKS);
	emit_count(json, "blocks_left_out", result->rounds_left_out * AB_ROUND_BLOCKS);
	for (size_t side = 0; side < COUNT_OF(side_names); side++) {
		emit_open(json, side ? "b" : "a", '{');
		emit_string(json, "options", event->options[side]);
		encode_figures(json, &result->sides[side]);
		emit_close(json, '}');
	}
	encode_change(json, "mean_change", result->mean);
	encode_change(json, "p99_change", result->p99);
	emit_string(json, "verdict", verdicts[result->verdict]);
	add_verdict(&verdict, event);
	emit_string(json, "text", buffer);
}

static void begin(struct journal *entry, const char *type, int64_t t_ns)
{
	encode_open_event(&entry->json, type, t_ns);
	log_text_stamp(&entry->sentences, t_ns);
}

void recording_add_ab(struct recording *recording, const struct ab_event *event)
{
	static const char *const kinds[] = { "start", "block", "result", "end" };
	struct journal *entry =
		recording_begin_entry(recording, event->kind == AB_EVENT_BLOCK ? TIER_DETAIL : TIER_ROUTINE);

	if (!entry)
		return;
	begin(entry, "ab", event->t_ns);
	emit_string(&entry->json, "kind", kinds[event->kind]);
	emit_count(&entry->json, "trial", event->trial);
	text_format(&entry->sentences, "A/B trial %" PRIu64, event->trial);
	if (event->kind == AB_EVENT_BLOCK) {
		encode_block(&entry->json, &event->block);
		log_text_block(&entry->sentences, &event->block);
	} else {
		encode_result(&entry->json, event);
		(event->kind == AB_EVENT_START ? log_text_start_of_trial : log_text_result)(&entry->sentences, event);
	}
	emit_close(&entry->json, '}');
	recording_commit_entry(recording, event->t_ns);
}

void recording_add_placement(struct recording *recording, const struct placement_event *event)
{
	struct journal *entry = recording_begin_entry(recording, TIER_ROUTINE);

	if (!entry)
		return;
	begin(entry, "placement", event->t_ns);
	emit_string(&entry->json, "text", event->text);
	emit_close(&entry->json, '}');
	text_add(&entry->sentences, event->text);
	recording_commit_entry(recording, event->t_ns);
}
