#include "session/analyzer/ab_trials.h"

#include "base/clock.h"
#include "config/options.h"
#include "config/sides.h"
#include "session/analyzer/affinity_keeper.h"
#include "session/settings.h"
#include "session/writer/writer.h"

static struct config config;
static uint32_t config_version;

static bool is_running;
static struct config tested; /* As for side A. */
static struct ab ab;
static struct ab_event event;
static int taken_away[2];

static void add_caveats(struct text *text)
{
	bool tests_placement = tested.one_per_core.is_ab || tested.cache_die.is_ab;

	for (size_t i = 0; i < SWITCHES_MAX; i++)
		if (tested.switches[i].is_ab && !settings_switch_was_read(i))
			text_format(text, " The game has never read %s.", options[option_first_switch + i].key);
	if (tests_placement && taken_away[0] == taken_away[1])
		text_add(text, " Placement left both sides the same processors.");
	if (tested.ab_modes.is_ab && settings_inspection()->counts)
		text_add(text, " Commands are counted on both sides, so the cost of that is not in the difference.");
}

static void tell(enum ab_event_kind kind, int64_t t_ns)
{
	struct text caveats = TEXT_ON(event.caveats);

	event.kind = kind;
	event.t_ns = t_ns;
	event.result = ab_conclude(&ab);
	if (kind != AB_EVENT_BLOCK && event.result.rounds)
		add_caveats(&caveats);
	writer_add(EVENT_AB, &event, sizeof(event));
}

void trials_end(int64_t t_ns)
{
	if (is_running)
		tell(AB_EVENT_END, t_ns);
	is_running = false;
}

void trials_add_frame(const struct judged_frame *frame)
{
	if (!is_running || !ab_add_frame(&ab, frame, &event.block))
		return;
	tell(AB_EVENT_BLOCK, frame->t_ns);
	if (event.block.number % AB_ROUND_BLOCKS == 0)
		tell(AB_EVENT_RESULT, frame->t_ns);
}

static int64_t now_t_ns(const struct analysis *analysis)
{
	return analysis_t_ns(analysis, clock_now_ns());
}

static bool is_as_tested(void)
{
	static struct config as_a;

	as_a = config;
	sides_take(&as_a, false);
	for (size_t i = 0; i < option_count; i++)
		if (option_differs(&options[i], &as_a, &tested))
			return false;
	return true;
}

static void take_options(int64_t t_ns)
{
	if (settings_refresh(&config, &config_version) && is_running && !is_as_tested())
		trials_end(t_ns);
	affinity_keeper_update(&config, t_ns);
}

static void take_side(bool is_b, int64_t t_ns)
{
	settings_take_side(is_b);
	take_options(t_ns);
	taken_away[is_b] = affinity_keeper_taken_away();
}

static void begin_trial(const struct analysis *analysis)
{
	take_side(false, now_t_ns(analysis));
	tested = config;
	event.trial++;
	event.block_ns = (int64_t)(config.ab_s * NS_PER_S);
	for (size_t side = 0; side < COUNT_OF(event.options); side++) {
		struct text text = TEXT_ON(event.options[side]);

		event.option_count = sides_describe(&config, side, &text);
	}
	ab_init(&ab, event.block_ns, now_t_ns(analysis));
	is_running = true;
	tell(AB_EVENT_START, ab.current.block.start_ns);
}

void trials_update(const struct analysis *analysis, int64_t t_ns, bool is_unfocused)
{
	take_options(t_ns);
	if (!is_running && settings_side() && sides_differ(&config))
		begin_trial(analysis);
	if (!is_running)
		return;
	if (is_unfocused)
		ab_lose_focus(&ab);
	if (ab_is_due(&ab, t_ns)) {
		take_side(ab_next_is_b(&ab), t_ns);
		ab_begin_block(&ab, t_ns, now_t_ns(analysis));
	}
}
