/* The list of a run's frames, from any source. Not for the layer. */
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
	double t_s; /* The frame's end, on the recording's clock or from the start of another tool's log. */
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

/* A jump is a skip in frame numbers, as when recording is stopped and restarted. Further jumps are ignored. */
#define SERIES_JUMPS_MAX 256

struct series_jump {
	size_t index;
	uint64_t number;
};

struct series {
	enum series_source source;
	size_t count;
	struct series_frame *frames;
	/* For each frame an enum cause, or SERIES_NOT_SLOW. If the log names no causes, slow frames are found by Culprit's
	 * rule and are unattributed. Frames with CAUSE_STOPPED belong in no statistic. */
	uint8_t *causes;
	float *usual_ms; /* One entry for each frame, valid only for slow frames. */
	/* For each frame an enum phase. series_load marks slowdowns, and leaves all other frames as play. A stutter within
	 * a slowdown is PHASE_PLAY. */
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
/* Only for loaders, which must call it with rising indexes. */
void series_set_number(struct series *series, size_t index, uint64_t number);
/* Returns the index of the episode's first frame, and sets `*end` past its last. The range may be empty. */
size_t series_find_episode(const struct series *series, const struct episode *episode, size_t *end);
/* Sets every frame's phase to play, and clears the slowdowns. */
void series_unmark(struct series *series);
/* Sets the phase of the episode's frames. Slowdowns must be marked in order of time. */
void series_mark(struct series *series, const struct episode *episode);
/* Whether the frame belongs in the frame rate and the lows. */
bool series_counts(const struct series *series, size_t index);
/* Whether the frame is a stutter or a freeze, or the process was stopped during it. */
bool series_is_slow(const struct series *series, size_t index);
/* Returns the time that the frame lost as a slow frame or in a slowdown, and sets the cause. */
float series_lost_ms(const struct series *series, size_t index, enum cause *cause);
/* Returns when the first frame began. The series must not be empty. */
double series_start_s(const struct series *series);
/* Returns the total length of the frames of play or, for a sampled log, the time that it spans. */
double series_length_s(const struct series *series);
/* Returns false for another tool's log, and for a frames.csv with `lost_causes`. */
bool series_has_causes(const struct series *series);
/* Returns the index of the first frame that ends at or after `t_s`, or the count if there is none. */
size_t series_find(const struct series *series, double t_s);
/* `slow->cause` is valid only if the frame is slow. */
void series_get_slow(const struct series *series, size_t index, struct slow_frame *slow);
/* Makes a SCOPE_RUN, REASON_IMPORTED summary without `causes` and `worst`. Returns false if out of memory. */
bool series_summarize(const struct series *series, struct summary *summary);
/* "frames.csv", "the flight recorder", "a MangoHud log" */
const char *series_source_words(enum series_source source);
