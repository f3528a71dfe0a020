/* A scripted game with GPU batches and zones, played to the analysis. */
#pragma once

#include <string.h>

#include "base/text.h"
#include "tests/unit/core/draw.h"
#include "tests/unit/feed.h"

#define ORIGIN_NS (500 * NS_PER_S)
#define FRAME_NS MS(10)
#define SCREEN_PIXELS 1000
#define PASS_PIXELS 100
#define TID 1
#define LEVEL STATISTIC_COUNT
#define ALL_COUNTERS ((2u << LEVEL) - 1)

static struct counter_list counter_list;

static struct {
	struct analysis *analysis;
	struct present present;
	int64_t cpu_ns;
	struct slow_frame slow;
	struct frame_breakdown breakdown;
	struct zone_table *table;
	/* The batch being written. */
	struct gpu_batch batch;
	struct gpu_step steps[2048];
	char names[2048][16];
} game;

static inline void on_slow(__attribute__((unused)) void *context, const struct slow_frame *slow,
                           const struct frame_breakdown *breakdown)
{
	game.slow = *slow;
	game.breakdown = *breakdown;
}

static inline void on_window(__attribute__((unused)) void *context, __attribute__((unused)) const struct window *window)
{
}

static inline void begin(bool zones)
{
	analysis_destroy(game.analysis);
	game.analysis = analysis_create(&(struct analysis_listener){ .slow = on_slow, .window = on_window });
	assert_non_null(game.analysis);
	memcpy(counter_list.at, statistic_counters, sizeof(statistic_counters));
	counter_list.at[LEVEL] = (struct counter){ .name = "busy", .category = "Shaders", .is_level = true };
	OBSERVE(game.analysis, INSPECTION, .inspection = { zones, true });
	/* The batches' numbers wrap early on. */
	game.present = (struct present){
		.at_ns = ORIGIN_NS,
		.window = 1,
		.pixels = SCREEN_PIXELS,
		.batches = UINT32_MAX - 5,
		.tid = TID,
		.gpu_timing = true,
	};
	game.slow = (struct slow_frame){ 0 };
	game.cpu_ns = 0;
	feed_present(game.analysis, &game.present, 0);
	feed_thread_sample(game.analysis, &(struct thread_sample){ .tid = TID, .at_ns = ORIGIN_NS },
	                   &(struct calls_since){ 0 });
}

/* Times count from the start of the frame in progress. */
static inline void open_batch(int32_t queue, double submitted_ms, double start_ms)
{
	game.batch = (struct gpu_batch){
		.number = ++game.present.batches,
		.queue = queue,
		.submitted_ns = game.present.at_ns + MS(submitted_ms),
		.start_ns = game.present.at_ns + MS(start_ms),
		.end_ns = game.present.at_ns + MS(start_ms),
		.calibrated = true,
		.steps = game.steps,
	};
}

/* After so much more work. */
static inline struct gpu_step *step(double ms, enum gpu_step_kind kind, const char *name)
{
	game.batch.end_ns += MS(ms);
	game.steps[game.batch.step_count] =
		(struct gpu_step){ .kind = kind, .name = name, .pixels = PASS_PIXELS, .at_ns = game.batch.end_ns };
	return &game.steps[game.batch.step_count++];
}

static inline void label(const char *name, double ms)
{
	step(0, STEP_LABEL, name);
	step(ms, STEP_LABEL_END, NULL);
}

static inline void submit(void)
{
	observe_batch(game.analysis, &game.batch, &counter_list);
	memset(game.steps, 0, game.batch.step_count * sizeof(game.steps[0]));
}

/* The thread spends the frame in that activity. */
static inline void present_after(int64_t length_ns, int activity)
{
	const struct call wait = {
		.start_ns = game.present.at_ns,
		.end_ns = game.present.at_ns + length_ns,
		.cpu_start_ns = game.cpu_ns,
		.cpu_end_ns = game.cpu_ns,
		.kind = CALL_GPU_WAIT,
	};

	game.cpu_ns += activity == CAUSE_CPU ? length_ns : 0;
	game.present.at_ns += length_ns;
	feed_present(game.analysis, &game.present, 0);

	const struct thread_sample sample = {
		.tid = TID,
		.at_ns = game.present.at_ns,
		.cpu_ns = game.cpu_ns,
		.timeslices = 1,
		.kernel_activity = ACTIVITY_KERNEL,
		.wait_state = &(struct wait_state){ .activity = activity == CAUSE_GPU ? CAUSE_CPU : activity },
	};

	feed_thread_sample(game.analysis, &sample, &(struct calls_since){ &wait, activity == CAUSE_GPU, NULL, NULL });
	feed_advance(game.analysis, game.present.at_ns, false);
}

static inline void present(void)
{
	present_after(FRAME_NS, CAUSE_GPU);
}

static inline struct gpu_totals finish(bool cpu)
{
	static struct summary summary;

	feed_advance(game.analysis, game.present.at_ns, true);
	analysis_summarize(game.analysis, SCOPE_RUN, REASON_EXIT, game.present.at_ns, &summary);
	free(game.table);
	game.table = analysis_copy_zones(game.analysis, cpu);
	return summary.gpu;
}

/* "a:3 .b:1": names, with a dot for each level, and ms in each frame. */
static inline void expect_tree(const char *expected)
{
	char buffer[512];
	struct text text = TEXT_ON(buffer);

	assert_non_null(game.table);
	for (const struct zone *zone = game.table->zones; zone < game.table->zones + game.table->count; zone++)
		text_format(&text, "%s%.*s%s:%g", text.length ? " " : "", (int)zone->depth, "....", zone->name,
		            ns_to_ms(zone->total_ns) / (double)game.table->frames);
	assert_string_equal(buffer, expected);
}

static inline double reading(const struct gpu_totals *totals, const char *name)
{
	struct gpu_reading readings[GPU_READINGS_MAX];

	for (size_t i = gpu_totals_read(totals, readings); i-- > 0;)
		if (strcmp(readings[i].counter->name, name) == 0)
			return readings[i].value;
	return NAN;
}
