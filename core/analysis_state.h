/* Private to the analysis: analysis.c takes things in, analysis_judge.c judges frames, analysis_count.c counts them,
 * and analysis_results.c answers. */
#pragma once

#include "core/agenda.h"
#include "core/analysis.h"
#include "core/blame.h"
#include "core/command_log.h"
#include "core/cpu_zones.h"
#include "core/follow.h"
#include "core/gpu_zones.h"
#include "core/holdback.h"
#include "core/idle_meter.h"
#include "core/places.h"
#include "core/recent.h"
#include "core/sensor_signs.h"
#include "core/span_store.h"
#include "core/stats.h"
#include "core/usual.h"

struct analysis {
	struct analysis_listener listener;
	int64_t slow_ns;
	int64_t origin_ns, learnt_ns;
	int64_t stall_ended_ns; /* The end of the last frame that was worth a look at all threads. */
	uint64_t presents;
	struct follow follow;
	struct threads threads;
	struct crew crew;
	struct blame blame;
	struct pressure pressure;
	size_t ordinary_run, timed_run; /* How many frames in a row were so, up to the last one judged. */
	struct totals window;
	uint64_t window_first_frame;
	struct recent recent;
	struct usual usual;
	/* When the GPU was busy: by timestamps, and as far as waits for it tell. */
	struct intervals gpu_timed, gpu_awaited;
	struct intervals stalls, stops;
	struct pending pending;
	struct agenda agenda;
	struct span_store spans;
	struct places_listener places_listener;
	struct places places;
	/* The last two spells without the focus. One that goes on ends at INT64_MAX. */
	struct interval unfocused, unfocused_before;
	struct interval timed; /* A timed recording, from the first present. */
	struct holdback holdback;
	struct stats run, period;
	struct stats preview;
	struct idle_meter idle;
	struct display_tally display; /* For the next frame to be judged. */
	struct sensors sensors;
	struct sensor_signs sensor_signs;
	/* Each is NULL until it is first needed. */
	struct command_log *commands;
	struct gpu_zones *gpu_zones;
	struct cpu_zones *cpu_zones;
	struct sample_store *samples;
};

/* Begins the segments and scenes that were named before the time. */
void analysis_enter_places(struct analysis *analysis, int64_t before_ns);

/* The frame time that a frame is compared with, and whether that makes it slow. */
int64_t analysis_usual_ns(const struct analysis *analysis, const struct frame *frame);
bool analysis_is_slow(const struct analysis *analysis, const struct frame *frame);

/* `anatomy` is read only if the frame is slow. */
void analysis_count(struct analysis *analysis, const struct frame *frame, int64_t usual_ns,
                    const struct judged_frame *judged, const struct anatomy *anatomy);
void analysis_tell(const struct analysis *analysis, const struct judged_frame *frame, const struct anatomy *anatomy);
/* The statistics with the frames that are held back too. Valid until the next call. */
const struct stats *analysis_with_held(struct analysis *analysis, const struct stats *stats);
