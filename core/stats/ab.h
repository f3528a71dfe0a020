/* One A/B trial: when each side is in force, which frames count for it, and what they come to. Pure.
 *
 * Blocks come in rounds of A B B A. Frames, and even blocks, are too much like their neighbours to be evidence one by
 * one, so each round gives a single figure: the mean logarithm of its B blocks' frame time, less that of its A blocks.
 * Whatever drifts steadily through the round cancels in it. With blocks of 10, 10.6, 10.7 and 10.3 ms, that is
 * ln(10.6 × 10.7 / (10 × 10.3)) / 2, or +4.9%. The interval is Student's, over the rounds. */
#pragma once

#include "core/stats/ab_totals.h"
#include "core/stats/totals.h"

#define AB_ROUND_BLOCKS 4
#define AB_ROUNDS_MIN 3

enum ab_flaw {
	AB_FLAW_NONE,
	AB_FLAW_PAUSE,
	AB_FLAW_STOP,
	AB_FLAW_FOCUS,
};

struct ab_block {
	uint64_t number; /* From 1. */
	bool is_b;
	enum ab_flaw flaw; /* Any flaw excludes the block's whole round. */
	int64_t start_ns, end_ns;
	struct ab_figures figures;
};

enum ab_verdict {
	AB_TOO_FEW_BLOCKS,
	AB_NO_SURE_DIFFERENCE,
	AB_B_FASTER,
	AB_B_SLOWER,
};

/* B over A, less 1, with its 95% interval. All NAN with too few rounds. */
struct ab_change {
	double share, low, high;
};

struct ab_result {
	enum ab_verdict verdict; /* Of the mean frame time. */
	uint64_t rounds, rounds_left_out;
	struct ab_figures sides[2];
	struct ab_change mean, p99;
};

/* Welford's running mean and sum of squares. */
struct ab_spread {
	double mean, squares;
};

struct ab_open_block {
	struct ab_block block; /* Its number is 0 if there is none. */
	struct ab_totals totals;
};

struct ab {
	int64_t block_ns;
	/* Frames are judged late, so the block before the current one may still be waiting for some. */
	struct ab_open_block current, ended;
	struct ab_totals round[2], sides[2];
	double round_contrast;
	bool round_is_flawed;
	uint64_t rounds, rounds_left_out;
	struct ab_spread mean, p99;
};

/* Times count as the frames' do. Side A has been in force since `t_ns`. */
void ab_init(struct ab *ab, int64_t block_ns, int64_t t_ns);

/* Whether the current block's time is up. The caller then puts ab_next_is_b in force, and calls ab_begin_block. */
bool ab_is_due(const struct ab *ab, int64_t t_ns);
bool ab_next_is_b(const struct ab *ab);
/* The options began to change at `changing_ns`, and had changed by `changed_ns`. */
void ab_begin_block(struct ab *ab, int64_t changing_ns, int64_t changed_ns);
/* Marks the current block as flawed. */
void ab_lose_focus(struct ab *ab);

/* Call for every frame, in order, with its phase set. Returns true, and fills `closed`, when a block is complete. */
bool ab_add_frame(struct ab *ab, const struct judged_frame *frame, struct ab_block *closed);

/* Uses only the complete rounds so far. */
struct ab_result ab_conclude(const struct ab *ab);
