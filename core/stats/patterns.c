/* A period is found by trying each in turn, and looking for a chain of stutters that lie one period apart.
 *
 * Take stutters at 2.0, 4.0, 4.7, 6.0 and 10.0 s, a period of 2 s and a tolerance of 0.08 s. The chain is 2, 4, 6, 10:
 * it skips the random stutter at 4.7, and misses the beat at 8. With a stutter every 1.5 s or so, chance alone would
 * put one in a given window of 0.16 s about one time in ten. So each link scores log(KEPT_BEAT_CHANCE / 0.1), and each
 * missed beat costs log(1 - KEPT_BEAT_CHANCE). A chain's score is then the log of how much better a period explains it
 * than chance does, and it must outweigh the number of chains that were tried. These four stutters do not; seven would.
 *
 * Each link is measured from the stutter before, not from a fixed grid, since many timers start anew when they fire. */
#include "core/stats/patterns.h"

#include <math.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/units.h"

#define KEPT_BEAT_CHANCE 0.85
#define MISSED_BEATS_MAX 2
#define BEATS_MIN 5
/* The score needed beyond the correction for the number of chains tried. */
#define SCORE_MARGIN 8.0
/* A period is at least this many tolerances long. Otherwise nearly any stutters would match it. */
#define PERIOD_TOLERANCES_MIN 5
#define SAMPLE_STRETCHES 8
#define SAMPLE_STRETCH_EPISODES 256

#define FADE_RUN_MIN_S 10.0
#define FADE_EPISODES_MIN 6
#define FADE_BINS_MAX 120
#define FADE_BIN_MIN_S 0.5
#define FADE_RATIO_MIN 4
#define FADE_DEVIATIONS_MIN 3.3

struct chain {
	double score;
	double first_s, last_s;
	size_t count, beats;
};

/* Slow frames in a row, which count as one. */
struct episode {
	double start_s;
	double lost_s;
	struct chain chain; /* The best chain that ends here, for the beat being tried. */
};

struct series {
	struct episode *episodes;
	size_t count;
	double frame_s; /* The usual frame time, which limits how well a stutter's start is known. */
};

struct beat {
	double period_s, tolerance_s;
};

static int64_t s_to_ns(double seconds)
{
	return llround(fmin(seconds, 1e9) * (double)NS_PER_S);
}

static void gather_episodes(const struct stutter *stutters, size_t count, enum cause cause, struct series *series)
{
	double usual_sum_s = 0, end_s = 0;

	series->count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct stutter *stutter = &stutters[i];
		double start_s = ns_to_s(stutter->t_ns - stutter->length_ns);

		if (stutter->cause != cause)
			continue;
		if (series->count == 0 || start_s > end_s + ns_to_s(stutter->usual_ns) / 2) {
			series->episodes[series->count++] = (struct episode){ .start_s = start_s };
			usual_sum_s += ns_to_s(stutter->usual_ns);
		}
		series->episodes[series->count - 1].lost_s += ns_to_s(MAX(stutter->length_ns - stutter->usual_ns, 0));
		end_s = ns_to_s(stutter->t_ns);
	}
	series->frame_s = fmax(usual_sum_s / (double)MAX(series->count, 1), 0.001);
}

/* Moves a cursor, which only ever goes forward, to the first episode that starts at or after the time. */
static size_t advance(const struct series *series, size_t *cursor, double time_s)
{
	while (*cursor < series->count && series->episodes[*cursor].start_s < time_s)
		++*cursor;
	return *cursor;
}

/* Returns the mean number of episodes that follow an episode by this gap. A very long series is sampled. */
static double followers(const struct series *series, double gap_s, double tolerance_s)
{
	size_t stride = MAX(series->count / SAMPLE_STRETCHES, SAMPLE_STRETCH_EPISODES), sampled = 0, total = 0;

	for (size_t first = 0; first < series->count; first += stride) {
		size_t from = first, to = first;

		for (size_t i = first; i < MIN(first + SAMPLE_STRETCH_EPISODES, series->count); i++, sampled++) {
			double due_s = series->episodes[i].start_s + gap_s;

			total += advance(series, &to, due_s + tolerance_s) - advance(series, &from, due_s - tolerance_s);
		}
	}
	return (double)total / (double)MAX(sampled, 1);
}

/* Random stutters with a minimum gap favour gaps just above that minimum, which looks like a period. A true period is
 * much more frequent than the gaps on both sides of it. */
static double chance_from_near_gaps(const struct series *series, struct beat beat)
{
	return 2 * fmax(followers(series, beat.period_s - 2 * beat.tolerance_s, beat.tolerance_s),
	                followers(series, beat.period_s + 2 * beat.tolerance_s, beat.tolerance_s));
}

static void link_if_better(struct chain *chain, const struct chain *before, size_t missed, double chance)
{
	double score = before->score + log(KEPT_BEAT_CHANCE / chance) + (double)missed * log(1 - KEPT_BEAT_CHANCE);

	if (score > chain->score)
		*chain = (struct chain){ score, before->first_s, chain->last_s, before->count + 1, before->beats + missed + 1 };
}

static void try_beat(const struct series *series, struct beat beat, struct chain *best)
{
	double least_chance = chance_from_near_gaps(series, beat);
	size_t near_from = 0, near_to = 0, due[MISSED_BEATS_MAX + 1] = { 0 };

	if (followers(series, beat.period_s, beat.tolerance_s) <= least_chance)
		return;
	for (size_t i = 0; i < series->count; i++) {
		struct episode *episode = &series->episodes[i];
		double now_s = episode->start_s;
		/* Stutters come in clusters, so the chance is estimated from the three periods around the link. */
		size_t near = advance(series, &near_to, now_s + 0.5 * beat.period_s) -
		              advance(series, &near_from, now_s - 2.5 * beat.period_s);
		double chance = fmax(least_chance, 2 * beat.tolerance_s * (double)MAX(near, 3) / (3 * beat.period_s));

		episode->chain = (struct chain){ .first_s = now_s, .last_s = now_s, .count = 1 };
		for (size_t missed = 0; missed <= MISSED_BEATS_MAX; missed++) {
			double due_s = now_s - (double)(missed + 1) * beat.period_s;

			for (size_t j = advance(series, &due[missed], due_s - beat.tolerance_s);
			     j < i && series->episodes[j].start_s < due_s + beat.tolerance_s; j++)
				link_if_better(&episode->chain, &series->episodes[j].chain, missed, chance);
		}
		if (episode->chain.count >= BEATS_MIN && episode->chain.score > best->score)
			*best = episode->chain;
	}
}

static bool find_period(const struct series *series, struct pattern *pattern)
{
	/* Shares of the period. A small jitter needs few stutters, and a large one tolerates an imprecise timer. */
	static const double jitters[] = { 0.004, 0.03, 0.1 };
	struct chain best = { 0 };

	if (series->count < BEATS_MIN)
		return false;

	double span_s = series->episodes[series->count - 1].start_s - series->episodes[0].start_s;
	/* With a wider tolerance, chance alone would keep every other beat. */
	double widest_s = span_s / (double)(series->count - 1) / 4;

	for (size_t i = 0; i < COUNT_OF(jitters); i++) {
		struct beat beat = { .period_s = series->frame_s / (1.0 / PERIOD_TOLERANCES_MIN - jitters[i]) };

		for (;;) {
			beat.tolerance_s = series->frame_s + jitters[i] * beat.period_s;
			if (beat.tolerance_s > widest_s || (BEATS_MIN - 1) * (beat.period_s - beat.tolerance_s) > span_s)
				break;
			try_beat(series, beat, &best);
			beat.period_s += beat.tolerance_s / 2;
		}
	}
	if (best.score < log((double)series->count) + SCORE_MARGIN)
		return false;
	pattern->kind = PATTERN_PERIODIC;
	pattern->periodic.period_ns = s_to_ns((best.last_s - best.first_s) / (double)best.beats);
	pattern->periodic.count = best.count;
	pattern->periodic.first_ns = s_to_ns(best.first_s);
	pattern->periodic.last_ns = s_to_ns(best.last_s);
	return true;
}

/* Returns by how many standard deviations the loss leans to the start, compared with the same bins shuffled. Bins make
 * one burst count once, and square roots keep one huge stutter from deciding. */
static double lean_to_start(const double *lost_s, size_t bins)
{
	double n = (double)bins, sum = 0, squares = 0, moment = 0;

	for (size_t i = 0; i < bins; i++) {
		sum += sqrt(lost_s[i]);
		squares += lost_s[i];
		moment += sqrt(lost_s[i]) * ((n - 1) / 2 - (double)i);
	}

	double variance = (squares - sum * sum / n) * n * (n + 1) / 12;

	return variance > 0 ? moment / sqrt(variance) : 0;
}

static bool find_fading(const struct series *series, double run_s, struct pattern *pattern)
{
	double binned_s[FADE_BINS_MAX] = { 0 }, thirds_s[3] = { 0 };

	if (series->count < FADE_EPISODES_MIN || run_s < FADE_RUN_MIN_S)
		return false;

	size_t bins = (size_t)fmin(run_s / FADE_BIN_MIN_S, FADE_BINS_MAX);

	for (size_t i = 0; i < series->count; i++) {
		double progress = CLAMP(series->episodes[i].start_s / run_s, 0, 0.9999);

		binned_s[(size_t)(progress * (double)bins)] += series->episodes[i].lost_s;
		thirds_s[(size_t)(progress * 3)] += series->episodes[i].lost_s;
	}
	if (thirds_s[0] < FADE_RATIO_MIN * thirds_s[2] || thirds_s[0] <= thirds_s[1] ||
	    lean_to_start(binned_s, bins) < FADE_DEVIATIONS_MIN)
		return false;
	pattern->kind = PATTERN_FADING;
	pattern->fading.early_lost_ns = s_to_ns(thirds_s[0]);
	pattern->fading.late_lost_ns = s_to_ns(thirds_s[2]);
	return true;
}

bool patterns_find(const struct stutter *stutters, size_t count, int64_t end_ns, struct patterns *patterns)
{
	struct series series = { .episodes = calloc(count + 1, sizeof(*series.episodes)) };

	patterns->count = 0;
	if (!series.episodes)
		return false;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		struct pattern pattern = { .cause = cause };

		if (cause == CAUSE_STOPPED)
			continue;
		gather_episodes(stutters, count, cause, &series);
		if (find_period(&series, &pattern))
			patterns->found[patterns->count++] = pattern;
		if (find_fading(&series, ns_to_s(end_ns), &pattern))
			patterns->found[patterns->count++] = pattern;
	}
	free(series.episodes);
	return true;
}
