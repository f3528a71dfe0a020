/* A run's figures with 95% confidence intervals, and the changes between runs. Pure.
 *
 * Neighbouring frames are alike, so a run holds far less evidence than its number of frames suggests. Intervals come
 * from the spread between a few long batches of frames, which are made longer until neighbouring batches are no longer
 * alike. For repeated runs they come from the spread between the runs. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define COMPARE_CONFIDENCE 0.95
/* With fewer frames there are no intervals. */
#define COMPARE_FRAMES_MIN 16

/* Student's t at that confidence: how many standard errors an interval reaches. */
double compare_student(double freedom);

struct estimate {
	double value;
	double below, above; /* How far the interval reaches; NAN if there is too little to tell. */
	double freedom;      /* The degrees of freedom behind them. */
};

/* One frame or more, in order, each longer than 0. */
struct compare_frames {
	const float *ms;
	size_t count;
};

struct estimate compare_mean_ms(struct compare_frames frames);
struct estimate compare_percentile_ms(struct compare_frames frames, unsigned per_mille);
/* The mean of the slowest frames. */
struct estimate compare_slowest_ms(struct compare_frames frames, unsigned per_mille);
/* `amounts` has one for each frame, such as 1 for a stutter, or the time that it lost. */
struct estimate compare_per_minute(struct compare_frames frames, const float *amounts);

/* One figure, from one run or more, each of equal weight. */
struct estimate compare_pool(const struct estimate *runs, size_t count);

/* Bounds that cannot be worked out are NAN. */
struct change {
	double amount, low, high;
	double ratio, ratio_low, ratio_high;
};

struct change compare_change(struct estimate first, struct estimate later);
