#include "session/settings.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/log.h"
#include "base/units.h"
#include "config/load.h"
#include "config/options.h"
#include "config/sides.h"
#include "config/switches.h"
#include "overlay/rows.h"

static struct config_source *source;
struct hook_settings hook_settings;
static struct inspection *const inspection = &hook_settings.inspection;

/* As the file and the environment give them, without the hotkey's choice of mode. */
static struct config loaded;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct config in_force;
static _Atomic uint32_t in_force_version;
static _Atomic bool gpu_timing_wanted;
static _Atomic enum present_option present_mode;
static bool may_time_display;
static bool set_by_command[OPTIONS_MAX];
static bool is_side_b;
static _Atomic char side;
/* A bit for each place. */
static _Atomic uint32_t switches_on, switches_read;

_Static_assert(SWITCHES_MAX <= 32, "the switches fit in a word");

static void decide_gpu_timing(void)
{
	bool is_needed = rows_need_gpu_timing(&in_force) || in_force.trace || gpu_timing_wanted || inspection->zones ||
	                 inspection->counters;

	hook_settings.gpu_timing = in_force.gpu_timing == SWITCH_AUTO ? is_needed : in_force.gpu_timing == SWITCH_ON;
}

static bool either_side_shows_counts(void)
{
	static struct config side_b;

	side_b = loaded;
	sides_take(&side_b, true);
	return rows_need_counts(&loaded) || rows_need_counts(&side_b);
}

static void decide_inspection(void)
{
	static struct name_list counters;
	bool wants_queries = loaded.zones || loaded.counters.text[0];

	counters = loaded.counters;
	if (wants_queries && loaded.gpu_timing == SWITCH_OFF) {
		log_problem("zones and counters are off: they need gpu_timing");
	} else {
		inspection->zones = loaded.zones;
		inspection->counters = counters.text[0] ? counters.text : NULL;
	}
	inspection->counts = loaded.counts == SWITCH_AUTO ? either_side_shows_counts() || loaded.trace || wants_queries
	                                                  : loaded.counts == SWITCH_ON;
	inspection->times_commands = inspection->counts && loaded.trace;
	inspection->follows_buffers = inspection->counts || inspection->zones || inspection->counters;
}

static void decide_side(void)
{
	uint32_t on = 0;

	if (!sides_differ(&in_force))
		is_side_b = false;
	sides_take(&in_force, is_side_b);
	side = sides_differ(&in_force) ? "AB"[is_side_b] : '\0';
	for (size_t i = 0; i < SWITCHES_MAX; i++)
		on |= (uint32_t)in_force.switches[i].on << i;
	switches_on = on;
}

static void announce(void)
{
	decide_side();

	double fps_limit = fps_limits_in_force(&in_force.fps_limit);

	present_mode = in_force.present_mode;
	hook_settings.frame_interval_ns = fps_limit ? (int32_t)(NS_PER_S / fps_limit + 0.5) : 0;
	decide_gpu_timing();
	in_force_version++;
}

bool settings_load(const char *game)
{
	source = config_source_create(game);
	if (!source)
		return false;
	config_load(source, &loaded);
	in_force = loaded;
	gpu_timing_wanted = loaded.record;
	may_time_display = loaded.display_timing != SWITCH_OFF;
	decide_inspection();
	announce();
	return true;
}

enum present_option settings_present_mode(void)
{
	return present_mode;
}

bool settings_may_time_display(void)
{
	return may_time_display;
}

bool settings_switch(const char *name)
{
	int place = switches_find(name);
	uint32_t bit = place < 0 ? 0 : UINT32_C(1) << place;

	if (bit & ~atomic_load_explicit(&switches_read, memory_order_relaxed))
		switches_read |= bit;
	return bit & atomic_load_explicit(&switches_on, memory_order_relaxed);
}

bool settings_switch_was_read(size_t place)
{
	return switches_read >> place & 1;
}

bool settings_refresh(struct config *copy, uint32_t *version)
{
	if (*version == in_force_version)
		return false;
	pthread_mutex_lock(&lock);
	*copy = in_force;
	*version = in_force_version;
	pthread_mutex_unlock(&lock);
	return true;
}

bool settings_reload(void)
{
	static struct config before;

	before = loaded;
	if (!config_reload(source, &loaded))
		return false;
	pthread_mutex_lock(&lock);
	/* An edit to another option does not undo a hotkey. */
	for (size_t i = 0; i < option_count; i++)
		if (!set_by_command[i] && option_differs(&options[i], &before, &loaded))
			option_copy(&options[i], &in_force, &loaded);
	announce();
	pthread_mutex_unlock(&lock);
	return true;
}

const struct option_def *settings_set(const char *assignment, struct text *problem)
{
	struct config parsed;
	const struct option_def *option = config_assign(source, assignment, &parsed, problem);

	if (!option)
		return NULL;
	pthread_mutex_lock(&lock);
	option_copy(option, &in_force, &parsed);
	set_by_command[option - options] = true;
	announce();
	pthread_mutex_unlock(&lock);
	return option;
}

void settings_take_side(bool is_b)
{
	pthread_mutex_lock(&lock);
	if (is_b != is_side_b) {
		is_side_b = is_b;
		announce();
	}
	pthread_mutex_unlock(&lock);
}

char settings_side(void)
{
	return side;
}

void settings_want_gpu_timing(bool wanted)
{
	if (wanted == gpu_timing_wanted)
		return;
	pthread_mutex_lock(&lock);
	gpu_timing_wanted = wanted;
	decide_gpu_timing();
	pthread_mutex_unlock(&lock);
}

void settings_set_mode(enum hud_mode mode)
{
	pthread_mutex_lock(&lock);
	in_force.mode = mode;
	in_force.ab_modes = (struct ab_modes){ 0 };
	announce();
	pthread_mutex_unlock(&lock);
}

void settings_next_mode(void)
{
	pthread_mutex_lock(&lock);
	if (!in_force.ab_modes.is_ab)
		in_force.mode = (in_force.mode + 1) % MODE_COUNT;
	announce();
	pthread_mutex_unlock(&lock);
}

void settings_next_limit(void)
{
	pthread_mutex_lock(&lock);
	fps_limits_step(&in_force.fps_limit);
	announce();
	pthread_mutex_unlock(&lock);
}
