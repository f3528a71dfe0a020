/* Findings with every field filled, for tests to write and to vary. */
#pragma once

#include <math.h>

#include "base/text.h"
#include "recording/write/recording.h"

static inline struct run_info sample_run(const char *game)
{
	struct run_info run = {
		.app = "Sample",
		.engine = "DXVK 2.3",
		.gpu = "Radeon RX 6600",
		.driver = "radv 23.1",
		.pid = 4242,
		.started = 1700000000,
	};
	struct text name = TEXT_ON(run.game);

	text_add(&name, game);
	return run;
}

static inline struct work sample_work(void)
{
	return (struct work){
		.marks[WORK_FILE_READS] = { .count = 3, .bytes = 3 << 20 },
		.marks[WORK_PIPELINES_BLOCKING] = { .count = 12, .ns = 67500000, .longest_ns = 21250000 },
		.threads = { { "main", 4242, 63 * NS_PER_MS }, { "render", 4243, 21 * NS_PER_MS } },
		.thread_count = 2,
		.span_ns = 84 * NS_PER_MS,
	};
}

static inline struct slow_frame sample_slow(void)
{
	return (struct slow_frame){
		.frame = 741,
		.t_ns = 12345 * NS_PER_MS,
		.length_ns = 84 * NS_PER_MS,
		.usual_ns = 16500000,
		.gpu_ns = 7250000,
		.cause = CAUSE_PIPELINE,
		.parts.ns = { [CAUSE_PIPELINE] = 67500000, [CAUSE_CPU] = 10 * NS_PER_MS, [CAUSE_PRESENT] = 6500000 },
		.tid = 4243,
		.thread = "render",
		.brief = "12 compiles",
		.detail = "12 pipelines, the longest 21 ms",
		.work = sample_work(),
	};
}

static inline struct summary sample_summary(enum summary_reason reason, uint64_t frames)
{
	return (struct summary){
		.scope = reason == REASON_TIMER ? SCOPE_PERIOD : SCOPE_RUN,
		.reason = reason,
		.t_ns = (int64_t)frames * 20 * NS_PER_MS,
		.frames = frames,
		.length_ns = (int64_t)frames * 20 * NS_PER_MS,
		.fps = 50,
		.low_1 = 40,
		.low_1_avg = 31.25,
		.low_01 = 12.5,
		.low_01_avg = 11.875,
		.p50_ns = 16500000,
		.p99_ns = 25 * NS_PER_MS,
		.p999_ns = 80 * NS_PER_MS,
		.max_ns = 84 * NS_PER_MS,
		.over_25 = 5,
		.over_50 = 2,
		.gpu_mean_ns = 7250000,
		.bound = BOUND_PACE,
		.parts.ns = { [CAUSE_CPU] = 12 * NS_PER_S, [CAUSE_PRESENT] = 8 * NS_PER_S },
		.causes = { [CAUSE_PIPELINE] = { 1, 67500000 }, [CAUSE_FILE] = { 4, 90 * NS_PER_MS } },
		.worst = { sample_slow() },
		.worst_count = 1,
		.work = sample_work(),
	};
}

static inline struct window sample_window(void)
{
	return (struct window){
		.t_ns = 13 * NS_PER_S,
		.first_frame = 722,
		.last_frame = 781,
		.frames = WINDOW_FRAMES,
		.slow_frames = 1,
		.mean_ns = 17625000,
		.max_ns = 84 * NS_PER_MS,
		.gpu_mean_ns = 7250000,
		.bound = BOUND_CPU,
		.parts.ns = { [CAUSE_CPU] = 750 * NS_PER_MS, [CAUSE_PRESENT] = 250 * NS_PER_MS },
		.work = sample_work(),
	};
}

/* Frames of 20 ms, of which frame 2 is the first. */
static inline struct frame_record sample_frame(uint64_t frame)
{
	return (struct frame_record){
		.frame = frame,
		.t_ns = (int64_t)(frame - 1) * 20 * NS_PER_MS,
		.length_ns = 20 * NS_PER_MS,
		.gpu_ns = 7250000,
		.cause = CAUSE_UNATTRIBUTED,
		.parts.ns = { [CAUSE_CPU] = 12 * NS_PER_MS, [CAUSE_PRESENT] = 8 * NS_PER_MS },
	};
}

static inline void add_sample_frames(struct recording *recording, uint64_t first, uint64_t last, bool to_csv)
{
	while (first <= last) {
		struct frame_record frames[100];
		size_t count = 0;

		while (first <= last && count < COUNT_OF(frames))
			frames[count++] = sample_frame(first++);
		recording_add_frames(recording, frames, count, to_csv);
	}
}

static inline struct frame_breakdown sample_breakdown(void)
{
	return (struct frame_breakdown){
		.threads = { { 4243, "render", { .ns[CAUSE_PIPELINE] = 67500000 } } },
		.thread_count = 1,
		.spans = { { 12265 * NS_PER_MS, 70 * NS_PER_MS, 4243, SPAN_ZONE, "draw" },
		           { 12270 * NS_PER_MS, 21250000, 4243, SPAN_CALL, "vkCreateGraphicsPipelines" },
		           { 12337 * NS_PER_MS, 7250000, 0, SPAN_BATCH, "batch" } },
		.span_count = 3,
	};
}

static inline struct stutter_map sample_map(void)
{
	return (struct stutter_map){
		.t_ns = 20 * NS_PER_S,
		.count = 2,
		.places = { { "h\u00E4fen", false, 2, 900, 18 * NS_PER_S, { [CAUSE_PIPELINE] = { 1, 67500000 } } },
		            { .name = "boss fight",
		              .is_segment = true,
		              .visits = 1,
		              .frames = 100,
		              .length_ns = 2 * NS_PER_S } },
	};
}

static inline struct resource_ranking sample_ranking(void)
{
	return (struct resource_ranking){
		.t_ns = 20 * NS_PER_S,
		.since_t_ns = 5 * NS_PER_S,
		.count = 2,
		.grown = { { "sockets", false, 683, 1095 }, { "anonymous RAM", true, 100 << 20, 164 << 20 } },
	};
}
