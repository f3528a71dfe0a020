/* The frame loop of one device. */
#pragma once

#include <stdatomic.h>
#include <stdio.h>

#include "tests/game/options.h"

struct player {
	const struct options *options;
	struct kit_gpu *gpu;
	FILE *log;               /* May be NULL. */
	const atomic_bool *stop; /* Ends the loop early. */
	struct kit_window *windows[KIT_PRESENT_WINDOWS_MAX];
	unsigned window_count;
	/* This device's index among those that play at once. Only the first device stalls, forks and counts. */
	unsigned index;
};

void player_open_windows(struct player *player);
void player_close_windows(struct player *player);
void player_play(struct player *player);
