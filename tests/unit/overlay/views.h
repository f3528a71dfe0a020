/* Figures for the HUD's tests. */
#pragma once

#include <math.h>

#include "core/live.h"

static inline struct live_view empty_view(void)
{
	return (struct live_view){
		.fps = NAN,
		.frame_ms = NAN,
		.cpu_ms = NAN,
		.gpu_ms = NAN,
		.submits = NAN,
		.usual_ms = NAN,
		.low_1 = NAN,
		.vram_used_bytes = ABSENT,
		.vram_budget_bytes = ABSENT,
		.ram_bytes = ABSENT,
	};
}

/* A game at a steady rate. */
static inline struct live_view steady_view(double fps)
{
	struct live_view view = {
		.fps = fps,
		.frame_ms = 1000 / fps,
		.cpu_ms = 600 / fps,
		.gpu_ms = 400 / fps,
		.submits = fps,
		.usual_ms = 1000 / fps,
		.bound = BOUND_CPU,
		.parts.ns = { [CAUSE_CPU] = 60, [CAUSE_PRESENT] = 40 },
		.low_1 = 0.9 * fps,
		.compiles = (uint64_t)(fps * fps),
		.column_count = LIVE_COLUMNS,
		.vram_used_bytes = (int64_t)(fps * (1 << 24)),
		.vram_budget_bytes = INT64_C(200) << 30,
		.ram_bytes = (int64_t)(fps * (1 << 22)),
	};

	for (size_t i = 0; i < LIVE_COLUMNS; i++)
		view.columns[i] = (struct live_column){ .ms = (float)view.frame_ms, .gpu_ms = (float)view.gpu_ms };
	return view;
}

/* The same, just after compiling pipelines. */
static inline struct live_view stutter_view(void)
{
	struct live_view view = steady_view(120);

	view.columns[100] = (struct live_column){ 84, 3, true, CAUSE_PIPELINE };
	view.slow[0] = (struct live_slow){ NS_PER_S, 84 * NS_PER_MS, CAUSE_PIPELINE, "12 compiles" };
	view.slow_count = view.slow_frames = 1;
	return view;
}

/* Everything at its longest. */
static inline struct live_view crowded_view(void)
{
	struct live_view view = steady_view(8888);

	view.compiles = view.slow_frames = 888888;
	view.vram_used_bytes = 900 << 20;
	view.vram_counted = true;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		view.parts.ns[cause] = 100 + cause;
		view.columns[cause * 7 + 7] = (struct live_column){ 888, 888, true, cause };
	}
	for (; view.slow_count < LIVE_SLOW_MAX; view.slow_count++)
		view.slow[view.slow_count] =
			(struct live_slow){ (int64_t)view.slow_count * 1700 * NS_PER_S, 888 * NS_PER_S, CAUSE_UNATTRIBUTED,
			                    "WWWWWWWWWWWWWWWWWWWWWW\n\xFFWWWWWWWWWWWWWWWWWWWWWWW" };
	return view;
}
