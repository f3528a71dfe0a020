#include "core/stats/ab.h"

#include <math.h>
#include <string.h>

#include "base/macros.h"
#include "core/stats/compare.h"

#define SETTLE_NS_MAX (500 * NS_PER_MS)
/* Under one frame cap, two sides can differ significantly by a uselessly small amount. A smaller change is ignored. */
#define SHARE_MIN 0.001

static bool block_is_b(uint64_t number)
{
	return number & 2;
}

static void open_block(struct ab *ab, uint64_t number, int64_t t_ns)
{
	memset(&ab->current, 0, sizeof(ab->current));
	ab->current.block =
		(struct ab_block){ .number = number, .is_b = block_is_b(number), .start_ns = t_ns, .end_ns = INT64_MAX };
}

void ab_init(struct ab *ab, int64_t block_ns, int64_t t_ns)
{
	memset(ab, 0, sizeof(*ab));
	ab->block_ns = block_ns;
	open_block(ab, 1, t_ns);
}

bool ab_is_due(const struct ab *ab, int64_t t_ns)
{
	return !ab->ended.block.number && t_ns - ab->current.block.start_ns >= ab->block_ns;
}

bool ab_next_is_b(const struct ab *ab)
{
	return block_is_b(ab->current.block.number + 1);
}

void ab_begin_block(struct ab *ab, int64_t changing_ns, int64_t changed_ns)
{
	ab->ended = ab->current;
	ab->ended.block.end_ns = changing_ns;
	open_block(ab, ab->ended.block.number + 1, changed_ns);
}

static void find_flaw(struct ab_block *block, enum ab_flaw flaw)
{
	if (!block->flaw)
		block->flaw = flaw;
}

void ab_lose_focus(struct ab *ab)
{
	find_flaw(&ab->current.block, AB_FLAW_FOCUS);
}

/* The start of every block is skipped, even if the side did not change, so that all blocks are measured alike. */
static int64_t settled_ns(const struct ab *ab, const struct ab_block *block)
{
	return block->start_ns + MIN(ab->block_ns / 4, SETTLE_NS_MAX);
}

static void offer_frame(const struct ab *ab, struct ab_open_block *open, const struct judged_frame *frame)
{
	struct ab_block *block = &open->block;
	int64_t start_ns = frame->t_ns - frame->length_ns;

	if (frame->slow && frame->slow->cause == CAUSE_STOPPED) {
		if (frame->t_ns > block->start_ns && start_ns < block->end_ns)
			find_flaw(block, AB_FLAW_STOP);
	} else if (start_ns >= settled_ns(ab, block) && start_ns < block->end_ns && !phase_is_play(frame->phase)) {
		find_flaw(block, AB_FLAW_PAUSE);
	} else if (start_ns >= settled_ns(ab, block) && frame->t_ns <= block->end_ns) {
		ab_totals_add(&open->totals, frame->length_ns, frame->slow != NULL);
	}
}

static void spread_add(struct ab_spread *spread, double value, uint64_t count)
{
	double before = value - spread->mean;

	spread->mean += before / (double)count;
	spread->squares += before * (value - spread->mean);
}

static void close_round(struct ab *ab)
{
	if (ab->round_is_flawed) {
		ab->rounds_left_out++;
	} else {
		double p99_ratio = ab_totals_figures(&ab->round[1]).p99_ms / ab_totals_figures(&ab->round[0]).p99_ms;

		ab->rounds++;
		spread_add(&ab->mean, ab->round_contrast, ab->rounds);
		spread_add(&ab->p99, log(p99_ratio), ab->rounds);
		ab_totals_merge(&ab->sides[0], &ab->round[0]);
		ab_totals_merge(&ab->sides[1], &ab->round[1]);
	}
	memset(ab->round, 0, sizeof(ab->round));
	ab->round_contrast = 0;
	ab->round_is_flawed = false;
}

static struct ab_block close_block(struct ab *ab)
{
	struct ab_block block = ab->ended.block;

	block.figures = ab_totals_figures(&ab->ended.totals);
	if (2 * block.figures.length_ns < block.end_ns - settled_ns(ab, &block))
		find_flaw(&block, AB_FLAW_PAUSE);
	if (block.flaw) {
		ab->round_is_flawed = true;
	} else {
		ab->round_contrast += log(block.figures.mean_ms) / (block.is_b ? 2 : -2);
		ab_totals_merge(&ab->round[block.is_b], &ab->ended.totals);
	}
	if (block.number % AB_ROUND_BLOCKS == 0)
		close_round(ab);
	ab->ended.block.number = 0;
	return block;
}

bool ab_add_frame(struct ab *ab, const struct judged_frame *frame, struct ab_block *closed)
{
	offer_frame(ab, &ab->current, frame);
	if (!ab->ended.block.number)
		return false;
	offer_frame(ab, &ab->ended, frame);
	if (frame->t_ns < ab->ended.block.end_ns)
		return false;
	*closed = close_block(ab);
	return true;
}

static struct ab_change change_of(const struct ab_spread *spread, uint64_t rounds)
{
	if (rounds < AB_ROUNDS_MIN)
		return (struct ab_change){ NAN, NAN, NAN };

	double freedom = (double)rounds - 1;
	double reach = compare_student(freedom) * sqrt(spread->squares / freedom / (double)rounds);

	return (struct ab_change){ expm1(spread->mean), expm1(spread->mean - reach), expm1(spread->mean + reach) };
}

static enum ab_verdict verdict_of(struct ab_change change)
{
	if (isnan(change.share))
		return AB_TOO_FEW_BLOCKS;
	if (fabs(change.share) < SHARE_MIN || (change.low <= 0 && change.high >= 0))
		return AB_NO_SURE_DIFFERENCE;
	return change.share < 0 ? AB_B_FASTER : AB_B_SLOWER;
}

struct ab_result ab_conclude(const struct ab *ab)
{
	struct ab_change mean = change_of(&ab->mean, ab->rounds);

	return (struct ab_result){
		.verdict = verdict_of(mean),
		.rounds = ab->rounds,
		.rounds_left_out = ab->rounds_left_out,
		.sides = { ab_totals_figures(&ab->sides[0]), ab_totals_figures(&ab->sides[1]) },
		.mean = mean,
		.p99 = change_of(&ab->p99, ab->rounds),
	};
}
