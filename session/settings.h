/* The options in force. All threads read one snapshot, which never changes: each change makes a new one. Hooks read a
 * few of the options from the intake instead. Everything here may take a lock, and so is for our own threads. */
#pragma once

#include <pthread.h>

#include "base/text.h"
#include "base/thread.h"
#include "config/options.h"

/* One for each holder, the one in force, and the next. The lowest free one is used, so most are never touched. */
#define SNAPSHOTS_MAX 12

/* Starts zeroed. */
struct settings {
	struct config_source *source;
	struct eventcount *changed;
	_Atomic char side;      /* 'A' or 'B'; 0 if no option is under test. */
	_Atomic uint32_t edits; /* Counts the changes, other than from one side to the other. */
	_Atomic(const struct config *) in_force;
	_Atomic bool wants_gpu_timing;

	pthread_mutex_t lock;
	bool is_side_b;
	bool set_by_command[OPTIONS_MAX];
	int holders[SNAPSHOTS_MAX];

	struct name_list counters; /* As at the start. */
	struct config loaded;      /* As the file and the environment give them. */
	struct config snapshots[SNAPSHOTS_MAX];
};

/* `changed` is notified after each edit. False if out of memory. */
bool settings_init(struct settings *settings, const char *game, struct eventcount *changed);
void settings_finish(struct settings *settings);

/* Points `*held` at the snapshot in force, which stays valid until the next call with the same pointer. Returns whether
 * it is a new one. `*held` starts as NULL. */
bool settings_refresh(struct settings *settings, const struct config **held);
/* Applies any edits to the file. One thread, which may block on the disk. */
void settings_reload(struct settings *settings);
/* KEY=VALUE, which from then on wins over the file. NULL if it is refused. */
const struct option_def *settings_set(struct settings *settings, const char *assignment, struct text *problem);
/* Gives the options that are under test their values for that side. */
void settings_take_side(struct settings *settings, bool is_b);
/* These hold until the file's own value changes. */
void settings_next_mode(struct settings *settings);
void settings_next_limit(struct settings *settings);
void settings_set_mode(struct settings *settings, enum hud_mode mode);
/* Whether something besides the options needs GPU times, which `gpu_timing=auto` then gives. */
void settings_want_gpu_timing(struct settings *settings, bool wanted);
