#include "session/analyzer/ab_trials.h"

#include "base/clock.h"
#include "config/options.h"
#include "config/sides.h"
#include "session/intake/intake.h"

static void add_caveats(struct ab_trials *trials, struct text *text)
{
	for (size_t i = 0; i < SWITCHES_MAX; i++)
		if ((trials->tested_switches & ~intake.settings.switches_read) >> i & 1)
			text_format(text, " The game has never read %s.", options[option_first_switch + i].key);
	if (trials->tests_placement && trials->taken_away[0] == trials->taken_away[1])
		text_add(text, " Placement left both sides the same processors.");
	if (trials->tests_mode && settings_inspection()->counts)
		text_add(text, " Commands are counted on both sides, so the cost of that is not in the difference.");
}

static void write_event(struct ab_trials *trials, enum ab_event_kind kind, int64_t t_ns)
{
	struct text caveats = TEXT_ON(trials->event.caveats);

	trials->event.kind = kind;
	trials->event.t_ns = t_ns;
	trials->event.result = ab_conclude(&trials->ab);
	if (kind != AB_EVENT_BLOCK && trials->event.result.rounds)
		add_caveats(trials, &caveats);
	writer_add(trials->writer, EVENT_AB, &trials->event, sizeof(trials->event));
}

void ab_trials_end(struct ab_trials *trials, int64_t t_ns)
{
	if (trials->is_running)
		write_event(trials, AB_EVENT_END, t_ns);
	trials->is_running = false;
}

void ab_trials_add_frame(struct ab_trials *trials, const struct judged_frame *frame)
{
	if (!trials->is_running || !ab_add_frame(&trials->ab, frame, &trials->event.block))
		return;
	write_event(trials, AB_EVENT_BLOCK, frame->t_ns);
	if (trials->event.block.number % AB_ROUND_BLOCKS == 0)
		write_event(trials, AB_EVENT_RESULT, frame->t_ns);
}

static int64_t now_t_ns(const struct analysis *analysis)
{
	return analysis_t_ns(analysis, clock_now_ns());
}

static void take_options(struct ab_trials *trials, int64_t t_ns)
{
	settings_refresh(trials->settings, &trials->config);
	if (trials->edits != trials->settings->edits)
		ab_trials_end(trials, t_ns);
	affinity_keeper_update(&trials->affinity, trials->writer, trials->config, t_ns);
}

static void take_side(struct ab_trials *trials, bool is_b, int64_t t_ns)
{
	settings_take_side(trials->settings, is_b);
	take_options(trials, t_ns);
	trials->taken_away[is_b] = trials->affinity.taken_away;
}

static void begin_trial(struct ab_trials *trials, const struct analysis *analysis)
{
	trials->edits = trials->settings->edits;
	take_side(trials, false, now_t_ns(analysis));
	trials->tests_placement = trials->config->one_per_core.is_ab || trials->config->cache_die.is_ab;
	trials->tests_mode = trials->config->ab_modes.is_ab;
	trials->tested_switches = 0;
	for (size_t i = 0; i < SWITCHES_MAX; i++)
		trials->tested_switches |= (uint32_t)trials->config->switches[i].is_ab << i;
	trials->event.trial++;
	trials->event.block_ns = (int64_t)(trials->config->ab_s * NS_PER_S);
	for (size_t side = 0; side < COUNT_OF(trials->event.options); side++) {
		struct text text = TEXT_ON(trials->event.options[side]);

		trials->event.option_count = sides_describe(trials->config, side, &text);
	}
	ab_init(&trials->ab, trials->event.block_ns, now_t_ns(analysis));
	trials->is_running = true;
	write_event(trials, AB_EVENT_START, trials->ab.current.block.start_ns);
}

void ab_trials_update(struct ab_trials *trials, const struct analysis *analysis, int64_t t_ns, bool is_unfocused)
{
	take_options(trials, t_ns);
	if (!trials->is_running && trials->settings->side && sides_differ(trials->config))
		begin_trial(trials, analysis);
	if (!trials->is_running)
		return;
	if (is_unfocused)
		ab_lose_focus(&trials->ab);
	if (ab_is_due(&trials->ab, t_ns)) {
		take_side(trials, ab_next_is_b(&trials->ab), t_ns);
		ab_begin_block(&trials->ab, t_ns, now_t_ns(analysis));
	}
}
