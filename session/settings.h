/* The options in force, shared by all threads. */
#pragma once

#include <stdatomic.h>

#include "base/text.h"
#include "config/config.h"

struct option_def;

/* Once, before the rest. False if out of memory. */
bool settings_load(const char *game);

/* What the options ask of the game's command buffers. Fixed at the start, since games keep the hooks that they get. */
struct inspection {
	bool follows_buffers; /* Any of the rest. */
	bool counts, zones;
	bool times_commands;
	const char *counters; /* As in a name_list; NULL for none. */
};

/* What every submit and present asks, and so is read in line. Only settings.c writes it. */
extern __attribute__((visibility("hidden"))) struct hook_settings {
	struct inspection inspection;
	_Atomic bool gpu_timing;
	_Atomic int32_t frame_interval_ns;
} hook_settings;

/* For hooks: these never wait. */

static inline bool settings_gpu_timing(void)
{
	return atomic_load_explicit(&hook_settings.gpu_timing, memory_order_relaxed);
}

/* Of the frame limit in force; 0 with none. */
static inline int64_t settings_frame_interval_ns(void)
{
	return atomic_load_explicit(&hook_settings.frame_interval_ns, memory_order_relaxed);
}

static inline const struct inspection *settings_inspection(void)
{
	return &hook_settings.inspection;
}

enum present_option settings_present_mode(void);
bool settings_may_time_display(void);
/* Whether the game's switch of that name is on. */
bool settings_switch(const char *name);
/* Whether the game has ever asked that, of the switch in this place. */
bool settings_switch_was_read(size_t place);

/* The rest takes a lock, and so is for our own threads. */

/* Brings the copy up to date, and says whether it was not. `*version` starts at 0. */
bool settings_refresh(struct config *copy, uint32_t *version);
/* Applies any edits to the file. One thread, which may block on the disk. Returns whether anything changed. */
bool settings_reload(void);
/* KEY=VALUE, which from then on wins over the file. NULL if it is refused. */
const struct option_def *settings_set(const char *assignment, struct text *problem);
/* Gives the options that are under test their values for that side. */
void settings_take_side(bool is_b);
/* 'A' or 'B'; 0 if no option is under test. */
char settings_side(void);
/* These hold until the file's own value changes. */
void settings_next_mode(void);
void settings_next_limit(void);
void settings_set_mode(enum hud_mode mode);
/* Whether something besides the options needs GPU times, which `gpu_timing=auto` then gives. */
void settings_want_gpu_timing(bool wanted);
