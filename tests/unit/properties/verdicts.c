/* What must hold of the analysis of any game. */
#include <string.h>

#include "tests/unit/properties/cases.h"
#include "tests/unit/properties/game.h"

/* Of the sums for single threads, which are not made to fit the frame. */
#define FLOAT_ERROR 1e-4

struct findings {
	uint64_t last_frame, last_counted;
	enum phase phases[GAME_FRAMES_MAX + 1];
	struct truth truths[GAME_FRAMES_MAX + 1];
	struct frame_record frames[GAME_FRAMES_MAX + 1];
	struct slow_frame slow[GAME_FRAMES_MAX + 1];
	struct summary summary;
	struct zone_table *zones;
};

static struct findings first, second;

static void assert_splits(const struct parts *parts, int64_t length_ns)
{
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		assert_in_range(parts->ns[cause], 0, length_ns);
	assert_int_equal(parts_total_ns(parts), length_ns);
}

static void on_frame(void *context, const struct frame_record *record)
{
	struct findings *findings = context;

	assert_int_equal(findings->frames[record->frame].frame, 0);
	findings->frames[record->frame] = *record;
}

static void on_counted(void *context, const struct judged_frame *frame)
{
	struct findings *findings = context;

	assert_true(frame->number > findings->last_counted);
	findings->last_counted = frame->number;
	findings->phases[frame->number] = frame->phase;
}

static void on_slow(void *context, const struct slow_frame *slow, const struct frame_breakdown *breakdown)
{
	struct findings *findings = context;

	findings->slow[slow->frame] = *slow;
	for (size_t i = 0; i < breakdown->thread_count; i++)
		for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
			assert_in_range(breakdown->threads[i].parts.ns[cause], 0, slow->length_ns * (1 + FLOAT_ERROR));
}

static void on_window(__attribute__((unused)) void *context, const struct window *window)
{
	assert_int_equal(parts_total_ns(&window->parts) / WINDOW_FRAMES, window->mean_ns);
}

static void on_segment(__attribute__((unused)) void *context, __attribute__((unused)) const struct summary *summary)
{
}

static void on_scene(__attribute__((unused)) void *context, __attribute__((unused)) const struct scene_event *event)
{
}

static void play(struct findings *findings, struct arrival arrival)
{
	struct analysis *analysis = analysis_create(&(struct analysis_listener){
		findings, on_slow, on_window, on_frame, on_segment, on_scene, .counted = on_counted });

	assert_non_null(analysis);
	free(findings->zones);
	memset(findings, 0, sizeof(*findings));
	findings->last_frame = game_play(case_seed, arrival, analysis, findings->truths);
	OBSERVE(analysis, SETTLE, .settle_ends_episode = true);
	assert_int_equal(findings->last_counted, findings->last_frame);
	analysis_summarize(analysis, SCOPE_RUN, REASON_EXIT, 0, &findings->summary);
	findings->zones = analysis_copy_zones(analysis, false);
	analysis_destroy(analysis);
}

/* A frame waits for its GPU results through 32 more, and here they may take a fifth of a second. */
static bool is_overtaken(const struct findings *findings, uint64_t number)
{
	return number + 32 <= findings->last_frame &&
	       findings->frames[number + 32].t_ns - findings->frames[number].t_ns < MS(200);
}

static void assert_frames_are_true(const struct findings *findings)
{
	for (uint64_t number = 2; number <= findings->last_frame; number++) {
		const struct frame_record *frame = &findings->frames[number];

		assert_int_equal(frame->length_ns, findings->truths[number].length_ns);
		if (frame->gpu_ns != ABSENT || !is_overtaken(findings, number))
			assert_int_equal(frame->gpu_ns, findings->truths[number].gpu_ns);
		assert_splits(&frame->parts, frame->length_ns);
	}
}

TEST(parts_sum_to_their_frame_and_frames_to_their_run)
{
	for (uint64_t done = 0; next_case(&done, 100, 5000);) {
		uint64_t frames = 0, slow_counts[CAUSE_COUNT] = { 0 };
		int64_t length_ns = 0;

		play(&first, (struct arrival){ 0 });
		assert_frames_are_true(&first);
		for (const struct frame_record *frame = first.frames + 2; frame <= first.frames + first.last_frame; frame++) {
			const struct slow_frame *slow = &first.slow[frame->frame];

			if (frame->slow && frame->cause == CAUSE_STOPPED)
				continue;
			/* No frame is blamed on what it spent no time in. */
			assert_true(!frame->slow || frame->cause == CAUSE_UNATTRIBUTED || frame->parts.ns[frame->cause] > 0);
			frames += phase_is_play(first.phases[frame->frame]);
			length_ns += phase_is_play(first.phases[frame->frame]) ? frame->length_ns : 0;
			slow_counts[frame->cause] += slow->frame && (slow->phase == PHASE_PLAY || slow->phase == PHASE_FROZEN);
		}
		assert_int_equal(first.summary.frames, frames);
		assert_int_equal(first.summary.length_ns, length_ns);
		assert_splits(&first.summary.parts, length_ns);
		for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
			assert_int_equal(first.summary.causes[cause].count - first.summary.causes[cause].slowdowns,
			                 slow_counts[cause]);
	}
}

TEST(the_order_of_thread_samples_and_gpu_results_changes_no_verdict)
{
	for (uint64_t done = 0; next_case(&done, 50, 3000);) {
		play(&first, (struct arrival){ .order_seed = 1 });
		play(&second, (struct arrival){ .order_seed = 2 });
		for (uint64_t number = 2; number <= first.last_frame; number++) {
			assert_int_equal(first.frames[number].slow, second.frames[number].slow);
			assert_int_equal(first.frames[number].gpu_ns, second.frames[number].gpu_ns);
			assert_int_equal(first.frames[number].cause, second.frames[number].cause);
			assert_memory_equal(&first.frames[number].parts, &second.frames[number].parts, sizeof(struct parts));
			assert_int_equal(first.slow[number].tid, second.slow[number].tid);
			assert_string_equal(first.slow[number].detail, second.slow[number].detail);
		}
		assert_int_equal(first.summary.bound, second.summary.bound);
	}
}

/* A frame that is judged later has more thread samples after it, which can tip a close case. */
TEST(late_gpu_results_change_no_time_and_hardly_a_cause)
{
	uint64_t slow_frames = 0, changed = 0;

	for (uint64_t done = 0; next_case(&done, 30, 2000);) {
		play(&first, (struct arrival){ .gpu_rounds_late = 4 });
		assert_frames_are_true(&first);
		play(&second, (struct arrival){ 0 });
		for (uint64_t number = 2; number <= first.last_frame; number++) {
			slow_frames += first.frames[number].slow;
			changed += first.frames[number].cause != second.frames[number].cause;
		}
	}
	assert_in_range(changed, 0, 2 + slow_frames / 500);
}

/* Returns the place after the zone's descendants. */
static size_t assert_zone_adds_up(const struct zone_table *table, size_t at)
{
	const struct zone *zone = &table->zones[at++];
	int64_t children_ns = 0;

	while (at < table->count && table->zones[at].depth > zone->depth) {
		assert_int_equal(table->zones[at].depth, zone->depth + 1);
		assert_true(table->zones[at].frames <= zone->frames);
		children_ns += table->zones[at].total_ns;
		at = assert_zone_adds_up(table, at);
	}
	assert_in_range(zone->self_ns, 0, zone->total_ns);
	assert_in_range(zone->max_ns, 0, zone->total_ns);
	assert_int_equal(zone->self_ns + children_ns, zone->total_ns);
	return at;
}

TEST(a_zone_is_its_own_time_and_that_of_its_children)
{
	for (uint64_t done = 0; next_case(&done, 30, 2000);) {
		play(&first, (struct arrival){ 0 });
		for (size_t at = 0; first.zones && at < first.zones->count; at = assert_zone_adds_up(first.zones, at))
			assert_int_equal(first.zones->zones[at].depth, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		PROPERTY(parts_sum_to_their_frame_and_frames_to_their_run),
		PROPERTY(the_order_of_thread_samples_and_gpu_results_changes_no_verdict),
		PROPERTY(late_gpu_results_change_no_time_and_hardly_a_cause),
		PROPERTY(a_zone_is_its_own_time_and_that_of_its_children),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
