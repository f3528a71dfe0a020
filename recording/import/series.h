/* A run's frames one by one, from whichever source it has. Not for the layer. */
#pragma once

#include <math.h>

#include "base/text.h"
#include "core/findings.h"
#include "recording/import/series_sensors.h"
#include "recording/write/system_info.h"

enum series_source {
	SERIES_FRAMES_CSV,
	SERIES_FLIGHT_RECORDER,
	SERIES_MANGOHUD,
	SERIES_PRESENTMON,
};

#define SERIES_NOT_SLOW UINT8_MAX
/* Only within series_load: the log does not say whether the frame was slow. */
#define SERIES_UNJUDGED (UINT8_MAX - 1)
/* Events give times to the microsecond. */
#define TIME_ERROR_S 2e-6
#define SERIES_SLOWDOWNS_MAX 2000
#define SERIES_ROWS_MAX 20000000

/* 16 bytes, since a log may hold millions. */
struct series_frame {
	double t_s; /* Its end, as the recording's events count time; in another tool's log, from that log's start. */
	float ms;
	float gpu_ms; /* NAN if it is not known. */
};

static inline double series_frame_start_s(const struct series_frame *frame)
{
	return frame->t_s - frame->ms / 1000.0;
}

/* About three years, which keeps sums of nanoseconds far from overflow. */
#define TIME_MAX_MS 1e11

static inline int64_t ms_to_ns(double ms)
{
	return llround(fmin(ms, TIME_MAX_MS) * (double)NS_PER_MS);
}

/* Where frame numbers skip, as when recording was stopped and started again. Past the last, they just count on. */
#define SERIES_JUMPS_MAX 256

struct series_jump {
	size_t index;
	uint64_t number;
};

struct series {
	enum series_source source;
	size_t count;
	struct series_frame *frames;
	/* For each frame an enum cause, or SERIES_NOT_SLOW. Where a log names no cause, slow frames are found by Culprit's
	 * rule, and are unattributed. Those of CAUSE_STOPPED belong in no statistic. */
	uint8_t *causes;
	float *usual_ms; /* For each frame, but kept only for the slow ones. */
	/* For each frame an enum phase. series_load finds the slowdowns, and leaves the rest as play. A stutter within a
	 * slowdown is PHASE_PLAY. */
	uint8_t *phases;
	struct episode *slowdowns; /* The first SERIES_SLOWDOWNS_MAX, in order. Cropping keeps them all. */
	size_t slowdown_count;
	uint64_t first_frame; /* The number of frames[0]. */
	struct series_jump jumps[SERIES_JUMPS_MAX];
	size_t jump_count;
	struct series_sensors sensors;
	bool is_sampled;  /* The rows are samples and not frames, so lows and stutters are unreliable. */
	bool lost_causes; /* A frames.csv has slow frames, but its column of causes was emptied or overwritten. */
	/* Plain text; empty where unknown. */
	char game[LABEL_BYTES], gpu[LABEL_BYTES], driver[LABEL_BYTES];
	struct machine machine;
	char caveat[512]; /* Sentences that a report must pass on: sampled rows, skipped rows, other programs in the log. */
};

void series_finish(struct series *series);

/* Keeps the frames that end in the range, which may leave none. Either end may be infinite. */
void series_crop(struct series *series, double from_s, double to_s);
uint64_t series_number(const struct series *series, size_t index);
/* While loading, in order of index. */
void series_set_number(struct series *series, size_t index, uint64_t number);
/* The index of the episode's first frame, and in `end` that past its last. They are equal if it has none here. */
size_t series_find_episode(const struct series *series, const struct episode *episode, size_t *end);
/* Makes every frame play, with no slowdown. */
void series_unmark(struct series *series);
/* Gives the episode's frames its phase. Slowdowns must come in order. */
void series_mark(struct series *series, const struct episode *episode);
/* Whether the frame belongs in the frame rate and the lows. */
bool series_counts(const struct series *series, size_t index);
/* Whether it is a stutter or a freeze, or was stopped. */
bool series_is_slow(const struct series *series, size_t index);
/* What it lost as one of those or to a slowdown, and to which cause. */
float series_lost_ms(const struct series *series, size_t index, enum cause *cause);
/* When the first frame began; there must be one. */
double series_start_s(const struct series *series);
/* The time that the frames of play took. For samples, the time over which they were taken. */
double series_length_s(const struct series *series);
/* False for another tool's log, and for one of ours that lost them. */
bool series_has_causes(const struct series *series);
/* The index of the first frame that ends at or after the time; the count if there is none. */
size_t series_find(const struct series *series, double t_s);
/* The cause is of use only if the frame has one. */
void series_get_slow(const struct series *series, size_t index, struct slow_frame *slow);
/* With SCOPE_RUN and REASON_IMPORTED, and without `causes` and `worst`. False if out of memory. */
bool series_summarize(const struct series *series, struct summary *summary);
/* "frames.csv", "the flight recorder", "a MangoHud log" */
const char *series_source_words(enum series_source source);
