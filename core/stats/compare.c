#include "core/stats/compare.h"

#include <math.h>

#include "core/stats/rank.h"

/* Autocorrelation is measured on slices, of which a batch has several. There are more slices to measure it by, and
 * batches are less correlated than their slices. */
#define SLICES_MAX 128
#define SLICES_PER_BATCH 4
#define BATCHES_MIN 4
#define LIKENESS_MAX 0.15
/* A percentile has an interval only with this many frames beyond it. */
#define FRAMES_BEYOND_MIN 2
#define MS_PER_MINUTE 60000.0

/* The series is within 0.2% from three degrees on, and the first two are exact. */
double compare_student(double freedom)
{
	static const double z = 1.959964, one = 12.7062, two = 4.30265;
	double inverse = 1 / fmax(freedom, 3);
	double series = z + inverse * (2.372271 + inverse * (2.822499 + inverse * (2.555850 + inverse * 1.589534)));

	if (freedom >= 3)
		return series;
	return freedom >= 2 ? two * pow(series / two, freedom - 2) : one * pow(two / one, fmax(freedom - 1, 0));
}

/* Each figure is, to first order, the mean of some score over the frames. */
struct scoring {
	enum {
		SCORE_EXCESS,
		SCORE_BEYOND,
		SCORE_AMOUNT
	} kind;
	double level; /* A length in ms, or for amounts their rate per ms. */
	const float *amounts;
};

static double score(struct scoring scoring, const float *ms, size_t at)
{
	if (scoring.kind == SCORE_AMOUNT)
		return scoring.amounts[at] - scoring.level * ms[at];
	if (scoring.kind == SCORE_BEYOND)
		return ms[at] > scoring.level;
	return ms[at] > scoring.level ? ms[at] - scoring.level : 0;
}

static double mean_of(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double)count;
}

static double covariance(const double *values, size_t count, size_t lag)
{
	double mean = mean_of(values, count), sum = 0;

	for (size_t i = lag; i < count; i++)
		sum += (values[i] - mean) * (values[i - lag] - mean);
	return sum / (double)(count - 1);
}

static size_t merge(double *means, size_t count, size_t factor)
{
	for (size_t i = 0; i < count / factor; i++)
		means[i] = mean_of(means + i * factor, factor);
	return count / factor;
}

/* Returns the confidence interval around the mean score, with `value` left at 0. */
static struct estimate spread_of(struct compare_frames frames, struct scoring scoring)
{
	double means[SLICES_MAX] = { 0 };
	size_t count = SLICES_MAX;

	if (frames.count < COMPARE_FRAMES_MIN)
		return (struct estimate){ 0, NAN, NAN, NAN };
	while (count > frames.count)
		count /= 2;
	for (size_t i = 0, at = 0; i < count; i++) {
		size_t first = at, end = (size_t)((uint64_t)frames.count * (i + 1) / count);

		for (; at < end; at++)
			means[i] += score(scoring, frames.ms, at);
		means[i] /= (double)(end - first);
	}
	while (count / SLICES_PER_BATCH > BATCHES_MIN &&
	       covariance(means, count, 1) > LIKENESS_MAX * covariance(means, count, 0))
		count = merge(means, count, 2);
	count = merge(means, count, SLICES_PER_BATCH);

	double freedom = (double)count - 1,
		   reach = compare_student(freedom) * sqrt(covariance(means, count, 0) / (double)count);

	return (struct estimate){ 0, reach, reach, freedom };
}

static struct estimate about(double value, struct estimate spread, double scale)
{
	return (struct estimate){ value, spread.below * scale, spread.above * scale, spread.freedom };
}

static double sum_of(const float *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum;
}

struct estimate compare_mean_ms(struct compare_frames frames)
{
	return about(sum_of(frames.ms, frames.count) / (double)frames.count,
	             spread_of(frames, (struct scoring){ .kind = SCORE_EXCESS }), 1);
}

static double length_at(struct compare_frames frames, double rank)
{
	return rank_select(frames.ms, frames.count, (size_t)fmin(fmax(rank, 1), (double)frames.count));
}

/* Woodruff's way: find the interval of the share of frames beyond the percentile, and read the lengths at its ends. */
struct estimate compare_percentile_ms(struct compare_frames frames, unsigned per_mille)
{
	size_t rank = rank_at(frames.count, per_mille);
	double ms = length_at(frames, (double)rank), share = per_mille / 1000.0, count = (double)frames.count;

	if (frames.count < COMPARE_FRAMES_MIN || frames.count - rank < FRAMES_BEYOND_MIN)
		return (struct estimate){ ms, NAN, NAN, NAN };

	struct estimate spread = spread_of(frames, (struct scoring){ .kind = SCORE_BEYOND, .level = ms });
	/* Equal lengths, as under vsync, can hide the spread that even independent frames would have. */
	double ranks = ceil(fmax(spread.above * count, compare_student(INFINITY) * sqrt(share * (1 - share) * count)));

	/* Slow frames come in clusters, so the number beyond the percentile has a relative error, not an absolute one. */
	double beyond = count - (double)rank,
		   most_beyond = fmax(fmin(beyond * exp(ranks / beyond), count / 2), beyond + ranks);
	double below = ms - length_at(frames, floor(count - most_beyond)),
		   above = length_at(frames, (double)rank + ranks) - ms;

	/* If the interval nears the longest frame, longer frames may simply not have occurred. */
	return (struct estimate){ ms, below, 4 * ranks > 3 * beyond ? fmax(above, below) : above, spread.freedom };
}

struct estimate compare_slowest_ms(struct compare_frames frames, unsigned per_mille)
{
	size_t taken = rank_at(frames.count, per_mille);
	double ms = rank_largest_mean(frames.ms, frames.count, taken);

	if (taken < FRAMES_BEYOND_MIN)
		return (struct estimate){ ms, NAN, NAN, NAN };

	struct scoring scoring = { .kind = SCORE_EXCESS, .level = length_at(frames, (double)(frames.count - taken)) };

	struct estimate slowest = about(ms, spread_of(frames, scoring), (double)frames.count / (double)taken);
	struct estimate least = compare_percentile_ms(frames, 1000 - per_mille);

	/* However uncertain a few huge frames make the mean of the slowest, it is never below the percentile. */
	if (slowest.below > ms - (least.value - least.below))
		slowest.below = ms - (least.value - least.below);
	/* If the slowest frames come in a few clusters, their own spread understates the error. */
	if (least.above > slowest.above)
		slowest.above = least.above;
	if (least.below > slowest.below)
		slowest.below = least.below;
	return slowest;
}

struct estimate compare_per_minute(struct compare_frames frames, const float *amounts)
{
	double ms = sum_of(frames.ms, frames.count), rate = sum_of(amounts, frames.count) / ms;

	return about(rate * MS_PER_MINUTE, spread_of(frames, (struct scoring){ SCORE_AMOUNT, rate, amounts }),
	             MS_PER_MINUTE * (double)frames.count / ms);
}

struct estimate compare_pool(const struct estimate *runs, size_t count)
{
	double mean = 0, between = 0, within = 0, n = (double)count;

	if (count == 1)
		return runs[0];
	for (size_t i = 0; i < count; i++)
		mean += runs[i].value / n;
	for (size_t i = 0; i < count; i++) {
		double error = (runs[i].below + runs[i].above) / 2 / compare_student(runs[i].freedom);

		between += (runs[i].value - mean) * (runs[i].value - mean) / (n - 1) / n;
		within += isnan(error) ? 0 : error * error / n / n;
	}

	/* A few runs may agree by chance, so the interval is at least what their frames alone would give. */
	double reach = fmax(compare_student(n - 1) * sqrt(between), compare_student(INFINITY) * sqrt(within));

	return (struct estimate){ mean, reach, reach, n - 1 };
}

/* Two errors together have more degrees of freedom than either, so both intervals shrink to Welch's. */
static void share_freedom(struct estimate *a, struct estimate *b)
{
	double a_variance = pow((a->below + a->above) / compare_student(a->freedom), 2);
	double b_variance = pow((b->below + b->above) / compare_student(b->freedom), 2);

	if (!(a_variance + b_variance > 0))
		return;

	double t = compare_student(pow(a_variance + b_variance, 2) /
	                           (a_variance * a_variance / a->freedom + b_variance * b_variance / b->freedom));

	*a = about(a->value, *a, t / compare_student(a->freedom));
	*b = about(b->value, *b, t / compare_student(b->freedom));
}

/* Fieller's bounds are the ratios r at which b - r a is just within its error. This is the root that both share. */
static double fieller(double a, double a_reach, double b, double b_reach)
{
	return a * b + sqrt(a * a * b * b - (a * a - a_reach * a_reach) * (b * b - b_reach * b_reach));
}

struct change compare_change(struct estimate first, struct estimate later)
{
	share_freedom(&first, &later);

	double a = first.value, b = later.value;
	struct change change = {
		b - a, b - a - hypot(later.below, first.above), b - a + hypot(later.above, first.below), NAN, NAN, NAN,
	};

	if (a <= 0)
		return change;
	change.ratio = b / a;
	if (isnan(change.low))
		return change;
	change.ratio_low =
		b > later.below ? (b * b - later.below * later.below) / fieller(a, first.above, b, later.below) : 0;
	if (a > first.below)
		change.ratio_high = fieller(a, first.below, b, later.above) / (a * a - first.below * first.below);
	return change;
}
