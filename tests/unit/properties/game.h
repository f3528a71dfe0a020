/* A game made by chance: threads that run, call, block and stall, and queues that run batches of labels and passes. */
#pragma once

#include "tests/unit/feed.h"

#define GAME_FRAMES_MAX 120

struct arrival {
	/* In each round, thread samples and batches come in an order drawn from this seed. */
	unsigned order_seed;
	/* GPU results are held back for up to so many rounds. */
	unsigned gpu_rounds_late;
};

/* What the game did in each frame, by the frame's number. */
struct truth {
	int64_t length_ns, gpu_ns;
};

/* Plays the game of that seed to the analysis, and returns the number of its last frame. */
uint64_t game_play(uint64_t seed, struct arrival arrival, struct analysis *analysis,
                   struct truth truths[GAME_FRAMES_MAX + 1]);
