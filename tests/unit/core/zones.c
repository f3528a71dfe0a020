#include <string.h>

#include "base/text.h"
#include "core/analysis.h"
#include "tests/unit/core/draw.h"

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
	struct anatomy anatomy;
	struct zone_table *table;
	/* The batch being written. */
	struct gpu_batch batch;
	struct gpu_step steps[2048];
	char names[2048][16];
} game;

static void hear_slow(__attribute__((unused)) void *context, const struct slow_frame *slow,
                      const struct anatomy *anatomy)
{
	game.slow = *slow;
	game.anatomy = *anatomy;
}

static void hear_window(__attribute__((unused)) void *context, __attribute__((unused)) const struct window *window)
{
}

static void begin(bool zones)
{
	analysis_destroy(game.analysis);
	game.analysis = analysis_create(&(struct analysis_listener){ .slow = hear_slow, .window = hear_window });
	assert_non_null(game.analysis);
	memcpy(counter_list.at, statistic_counters, sizeof(statistic_counters));
	counter_list.at[LEVEL] = (struct counter){ .name = "busy", .category = "Shaders", .is_level = true };
	analysis_inspect(game.analysis, zones, &counter_list);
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
	analysis_add_present(game.analysis, &game.present, 0);
	analysis_add_look(game.analysis, &(struct look){ .tid = TID, .at_ns = ORIGIN_NS }, &(struct calls_since){ 0 });
}

/* Times count from the start of the frame in progress. */
static void open_batch(int32_t queue, double submitted_ms, double start_ms)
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
static struct gpu_step *step(double ms, enum gpu_step_kind kind, const char *name)
{
	game.batch.end_ns += MS(ms);
	game.steps[game.batch.step_count] =
		(struct gpu_step){ .kind = kind, .name = name, .pixels = PASS_PIXELS, .at_ns = game.batch.end_ns };
	return &game.steps[game.batch.step_count++];
}

static void label(const char *name, double ms)
{
	step(0, STEP_LABEL, name);
	step(ms, STEP_LABEL_END, NULL);
}

static void submit(void)
{
	analysis_add_batch(game.analysis, &game.batch);
	memset(game.steps, 0, game.batch.step_count * sizeof(game.steps[0]));
}

/* The thread spends the frame in that activity. */
static void present_after(int64_t length_ns, int activity)
{
	const struct call wait = {
		.start_ns = game.present.at_ns,
		.end_ns = game.present.at_ns + length_ns,
		.cpu_start_ns = game.cpu_ns,
		.cpu_end_ns = game.cpu_ns,
		.function = "vkWaitForFences",
		.kind = CALL_GPU_WAIT,
	};

	game.cpu_ns += activity == CAUSE_CPU ? length_ns : 0;
	game.present.at_ns += length_ns;
	analysis_add_present(game.analysis, &game.present, 0);

	const struct look look = {
		.tid = TID,
		.at_ns = game.present.at_ns,
		.cpu_ns = game.cpu_ns,
		.turns = 1,
		.kernel_activity = ACTIVITY_KERNEL,
		.whereabouts = &(struct whereabouts){ .activity = activity == CAUSE_GPU ? CAUSE_CPU : activity },
	};

	analysis_add_look(game.analysis, &look, &(struct calls_since){ &wait, activity == CAUSE_GPU, NULL });
	analysis_advance(game.analysis, game.present.at_ns, false);
}

static void present(void)
{
	present_after(FRAME_NS, CAUSE_GPU);
}

static struct gpu_tally finish(bool cpu)
{
	static struct summary summary;

	analysis_advance(game.analysis, game.present.at_ns, true);
	analysis_summarize(game.analysis, SCOPE_RUN, REASON_EXIT, game.present.at_ns, &summary);
	free(game.table);
	game.table = analysis_copy_zones(game.analysis, cpu);
	return summary.gpu;
}

/* "a:3 .b:1": names, with a dot for each level, and ms in each frame. */
static void expect_tree(const char *expected)
{
	char buffer[512];
	struct text text = TEXT_ON(buffer);

	assert_non_null(game.table);
	for (const struct zone *zone = game.table->zones; zone < game.table->zones + game.table->count; zone++)
		text_format(&text, "%s%.*s%s:%g", text.length ? " " : "", (int)zone->depth, "....", zone->name,
		            ns_to_ms(zone->total_ns) / (double)game.table->frames);
	assert_string_equal(buffer, expected);
}

static double reading(const struct gpu_tally *tally, const char *name)
{
	struct gpu_reading readings[GPU_READINGS_MAX];

	for (size_t i = gpu_tally_read(tally, readings); i-- > 0;)
		if (strcmp(readings[i].counter->name, name) == 0)
			return readings[i].value;
	return NAN;
}

TEST(zones_of_one_name_are_grouped_and_the_heaviest_come_first)
{
	begin(true);
	for (int frame = 0; frame < 50; frame++) {
		open_batch(0, 0, 1);
		label("ui", 1);
		step(0, STEP_LABEL, "scene");
		label("light", 1);
		label("light", 2);
		step(1, STEP_LABEL_END, NULL);
		submit();
		present();
	}
	finish(false);
	expect_tree("scene:4 .light:3 ui:1");
	assert_int_equal(game.table->whole_ns, MS(250));
	assert_int_equal(game.table->zones[0].self_ns, MS(50));
	assert_int_equal(game.table->zones[0].gpu.delay_ns, MS(100));
	assert_int_equal(game.table->zones[1].calls, 100);
	assert_int_equal(game.table->zones[1].frames, 50);
	assert_int_equal(game.table->zones[1].max_ns, MS(2));
}

TEST(labels_may_span_batches_stray_or_never_close)
{
	begin(true);
	for (int frame = 0; frame < 200; frame++) {
		open_batch(0, 0, 0);
		step(0, STEP_LABEL_END, NULL);
		step(0, STEP_QUEUE_LABEL, "frame");
		step(0, STEP_LABEL, "long");
		step(1, STEP_PLAIN, NULL);
		submit();
		open_batch(1, 0, 0);
		label("async", 0.5);
		submit();
		open_batch(0, 0, 5);
		step(1, STEP_LABEL_END, NULL);
		step(0, STEP_LABEL, "leak");
		step(1, STEP_PLAIN, NULL);
		submit();
		present();
	}
	finish(false);
	expect_tree("frame:3 .long:2 .leak:1 async:0.5");
	assert_int_equal(game.table->zones[1].max_ns, MS(2));
	assert_int_equal(game.table->dropped, 0);
}

TEST(labels_may_cross_a_pass_and_untimed_ones_are_their_parents_time)
{
	begin(true);
	open_batch(0, 0, 0);
	step(0, STEP_LABEL, "a");
	step(1, STEP_PASS, "pass");
	step(1, STEP_LABEL, "untimed");
	step(1, STEP_LABEL_END, NULL)->at_ns = ABSENT;
	step(1, STEP_LABEL_END, NULL);
	step(1, STEP_LABEL, "b");
	step(2, STEP_PASS_END, NULL);
	step(1, STEP_LABEL_END, NULL);
	submit();
	present();
	finish(false);
	expect_tree("a:4 .pass:3 pass:3 .b:2 b:1");
	assert_int_equal(game.table->dropped, 1);
}

TEST(any_steps_give_a_tree_that_adds_up)
{
	begin(true);
	for (int frame = 0; frame < 100; frame++) {
		open_batch(0, 0, 0);
		for (int i = 0; i < 1000; i++) {
			struct text name = TEXT_ON(game.names[i]);
			enum gpu_step_kind kind = draw(0, 8) ? (enum gpu_step_kind)draw(0, STEP_PLAIN + 1) : STEP_LABEL;

			text_format(&name, "\xFF%d", (int)draw(0, 3));
			step(0.005, kind, game.names[i])->at_ns += draw(-MS(0.01), MS(0.01));
			if (!draw(0, 20))
				game.steps[i].at_ns = ABSENT;
		}
		submit();
		present();
	}
	finish(false);
	assert_in_range(game.table->count, ZONES_MAX - 64, ZONES_MAX);
	assert_true(game.table->dropped > 0);

	const struct zone *past = game.table->zones + game.table->count;
	int64_t outermost_ns = 0;

	for (const struct zone *zone = game.table->zones; zone < past; zone++) {
		int64_t sum_ns = 0;

		for (const struct zone *inner = zone; inner == zone || (inner < past && inner->depth > zone->depth); inner++)
			sum_ns += inner->self_ns;
		assert_int_equal(sum_ns, zone->total_ns);
		assert_true(zone->depth < ZONE_DEPTH_MAX && zone->max_ns <= zone->total_ns && !strchr(zone->name, 0xFF));
		outermost_ns += zone->depth ? 0 : zone->total_ns;
	}
	assert_true(outermost_ns <= game.table->whole_ns);
}

TEST(numbered_labels_are_grouped_once_the_tree_is_full)
{
	begin(true);
	for (int frame = 0; frame < 2000; frame++) {
		struct text name = TEXT_ON(game.names[0]);

		text_format(&name, "frame %d", frame);
		open_batch(0, 0, 0);
		step(0, STEP_LABEL, game.names[0]);
		label("scene", 1);
		submit();
		present();
	}
	finish(false);
	assert_string_equal(game.table->zones[0].name, "(others)");
	assert_string_equal(game.table->zones[1].name, "scene");
	assert_true(game.table->zones[1].calls > 1700);
}

static void play_counted_frame(uint32_t measured_in_ui, bool lacks_steps)
{
	struct counter_values scene = { ALL_COUNTERS, { 30, 10, 20, 10, 6, 400, 0, 90 } };
	struct counter_values ui = { measured_in_ui, { 6, 2, 5, 2, 3, 100, 0, 10 } };

	open_batch(0, 0, 0);
	step(0, STEP_LABEL, "scene");
	step(0, STEP_PASS, "pass");
	*step(3, STEP_PASS_END, NULL) = (struct gpu_step){
		.kind = STEP_PASS_END,
		.at_ns = game.present.at_ns + MS(3),
		.counts.of[COMMAND_DRAW] = 7,
		.counters = &scene,
	};
	step(0, STEP_LABEL_END, NULL);
	step(0, STEP_LABEL, "ui");
	step(1, STEP_LABEL_END, NULL)->counters = &ui;
	game.batch.lacks_steps = lacks_steps;
	submit();
	analysis_add_commands(game.analysis, game.present.at_ns + FRAME_NS,
	                      &(struct command_tally){ .counts.of[COMMAND_DRAW] = 8, .submits = 1 });
	present();
}

TEST(a_counter_is_known_only_where_all_work_measured_it)
{
	begin(true);
	play_counted_frame(ALL_COUNTERS, false);
	play_counted_frame(1u << STATISTIC_VERTICES, false);
	play_counted_frame(ALL_COUNTERS, true);

	struct gpu_tally frames = finish(false);
	const struct gpu_tally *scene = &game.table->zones[0].gpu.tally, *ui = &game.table->zones[2].gpu.tally;

	assert_int_equal(frames.counted_frames, 3);
	assert_int_equal(frames.counters[STATISTIC_VERTICES].frames, 2);
	assert_int_equal(frames.counters[STATISTIC_PRIMITIVES].frames, 1);
	assert_int_equal(scene->counters[STATISTIC_PRIMITIVES].frames, 2);
	assert_about(reading(&frames, "draws"), 8);
	assert_about(reading(&frames, "primitives"), 12);
	assert_about(reading(&frames, "busy"), 70);
	assert_about(reading(&frames, "overdraw"), 0.5);
	assert_about(reading(&frames, "fragment_ns"), 8000);
	assert_about(reading(&frames, "clipped_share"), 0.25);
	assert_about(reading(scene, "draws"), 7);
	assert_about(reading(scene, "overdraw"), 4);
	assert_about(reading(scene, "vertex_ns"), 150000);
	assert_true(reading(ui, "clipped_share") == 0);
	assert_true(isnan(reading(ui, "overdraw")) && isnan(reading(ui, "submits")));
}

TEST(counters_need_no_zones)
{
	begin(false);
	play_counted_frame(ALL_COUNTERS, false);

	struct gpu_tally frames = finish(false);

	assert_null(game.table);
	assert_about(reading(&frames, "vertices"), 36);
}

static void submit_scene(double start_ms, double shadows_ms)
{
	open_batch(0, 0, start_ms);
	step(0, STEP_LABEL, "scene");
	label("opaque", 4);
	label("shadows", shadows_ms);
	step(0, STEP_LABEL_END, NULL);
	submit();
}

TEST(a_stall_is_pinned_on_its_zone_though_an_earlier_frame_submitted_it)
{
	begin(true);
	for (int frame = 0; frame < 50; frame++) {
		submit_scene(0, 1);
		present();
	}
	for (int stall = 0; stall < 20; stall++) {
		submit_scene(0, 76);
		present();
		submit_scene(70, 1);
		present();
		submit_scene(65, 1);
		present_after(MS(70), CAUSE_GPU);
		for (int frame = 0; frame < 10; frame++) {
			submit_scene(0, 1);
			present();
		}
		assert_int_equal(game.slow.cause, CAUSE_GPU);
		assert_string_equal(game.slow.brief, "shadows");
		assert_non_null(
			strstr(game.slow.detail, "\"scene > shadows\" took 76 ms (usually 1.0 ms), submitted 2 frames"));
	}
	assert_int_equal(game.anatomy.zone_count, 3);
	assert_int_equal(game.anatomy.zones[1].total_ns, MS(76));
	assert_int_equal(game.anatomy.zones[1].usual_ns, MS(1));

	size_t stalled_spans = 0;

	for (const struct span *span = game.anatomy.spans; span < game.anatomy.spans + game.anatomy.span_count; span++)
		stalled_spans += span->kind == SPAN_GPU_ZONE && span->length_ns == MS(76);
	assert_int_equal(stalled_spans, 1);
}

TEST(a_frame_whose_batch_ends_seconds_later_keeps_its_zones)
{
	begin(true);
	for (int frame = 1; frame <= 60; frame++) {
		open_batch(0, 0, 1);
		label("bloom", frame == 60 ? 3000 : 1);
		if (frame < 60)
			submit();
		present();
	}
	analysis_advance(game.analysis, game.present.at_ns + MS(3000), false);
	submit();
	finish(false);
	assert_int_equal(game.table->frames, 60);
	assert_int_equal(game.table->zones[0].max_ns, MS(3000));
}

TEST(the_live_rows_of_near_equals_keep_their_order)
{
	static struct live_view view;
	char first = '\0';

	begin(true);
	for (int frame = 0; frame < 1000; frame++) {
		open_batch(0, 0, 0);
		label("a", 2 + (double)draw(-100, 100) / 1000);
		label("b", 2 + (double)draw(-100, 100) / 1000);
		if (frame < 500)
			label("gone", 1);
		submit();
		present();
		analysis_view(game.analysis, game.present.at_ns, &view);
		if (frame == 50)
			first = view.gpu_zones.at[0].name[0];
		assert_true(frame < 50 || view.gpu_zones.at[0].name[0] == first);
	}
	assert_int_equal(view.gpu_zones.count, 2);
	assert_true(fabsf(view.gpu_zones.at[0].ms - 2) < 0.1f);
	assert_true(view.gpu.idle.frames > 0);
}

TEST(idle_time_is_starved_or_queued_over_all_queues)
{
	begin(false);
	for (int frame = 0; frame < 100; frame++) {
		open_batch(0, 1, 3);
		step(2, STEP_PLAIN, NULL);
		submit();
		open_batch(1, 2, 4);
		step(2, STEP_PLAIN, NULL);
		submit();
		open_batch(0, 6.25, 6.25);
		step(1, STEP_PLAIN, NULL);
		submit();
		present();
	}

	struct gpu_idle idle = finish(false).idle;

	assert_int_equal(idle.frames, 100);
	assert_int_equal(idle.queued_ns, MS(200));
	assert_int_equal(idle.starved_ns, MS(400));
	assert_int_equal(idle.gaps, 101);
	assert_int_equal(idle.longest_ns, MS(5.75));
	assert_int_equal(idle.delay_ns, MS(400));
	assert_int_equal(idle.batches, 300);
}

TEST(idle_time_needs_a_calibrated_clock)
{
	begin(false);
	open_batch(0, 1, 3);
	step(2, STEP_PLAIN, NULL);
	game.batch.calibrated = false;
	submit();
	present();
	assert_int_equal(finish(false).idle.frames, 0);
}

static void tell(enum note_kind kind, const char *name, uint32_t depth, struct interval span,
                 struct thread_meters at_start, struct thread_meters at_end)
{
	struct note note = {
		.kind = kind,
		.tid = TID,
		.at_ns = span.end_ns,
		.length_ns = span.end_ns - span.start_ns,
		.zone = { depth, 0, at_start, at_end },
	};

	TEXT_COPY_PLAIN(note.text, name);
	assert_true(analysis_add_note(game.analysis, &note));
}

TEST(a_cpu_zone_that_never_closes_holds_its_children_and_their_waits)
{
	struct thread_meters meters = { 0 };

	begin(false);
	tell(NOTE_ZONE_OPEN, "main", 0, (struct interval){ ORIGIN_NS, ORIGIN_NS }, meters, meters);
	for (int frame = 0; frame < 50; frame++) {
		int64_t at_ns = game.present.at_ns;
		struct thread_meters before = meters;

		meters.cpu_ns += MS(1);
		meters.messages++;
		tell(NOTE_ZONE, "load", 1, (struct interval){ at_ns + MS(6), at_ns + FRAME_NS }, before, meters);
		present();
	}
	finish(true);
	expect_tree("main:10 .load:4");
	assert_int_equal(game.table->zones[0].calls, 1);
	assert_int_equal(game.table->zones[0].cpu.messages, 50);
	assert_int_equal(game.table->zones[1].calls, 50);
	assert_int_equal(game.table->zones[1].cpu.running_ns, MS(50));
	assert_within(game.table->zones[1].cpu.parts.ns[CAUSE_GPU], MS(150), MS(0.1));
	assert_int_equal(parts_total_ns(&game.table->zones[0].cpu.parts), MS(500));
}

TEST(a_cpu_stutter_names_the_zone_that_grew)
{
	const struct thread_meters none = { 0 };

	begin(false);
	for (int frame = 0; frame < 60; frame++) {
		int64_t at_ns = game.present.at_ns, length_ns = frame == 50 ? MS(60) : FRAME_NS;

		tell(NOTE_ZONE_OPEN, "update", 0, (struct interval){ at_ns, at_ns }, none, none);
		tell(NOTE_ZONE, "physics", 1, (struct interval){ at_ns, at_ns + MS(7) }, none, none);
		tell(NOTE_ZONE, "scripts", 1, (struct interval){ at_ns + MS(7), at_ns + length_ns - MS(1) }, none, none);
		tell(NOTE_ZONE, "update", 0, (struct interval){ at_ns, at_ns + length_ns }, none, none);
		present_after(length_ns, CAUSE_CPU);
	}
	finish(true);
	assert_int_equal(game.table->zones[0].calls, 60);
	assert_int_equal(game.table->zones[0].max_ns, MS(60));
	assert_int_equal(game.slow.cause, CAUSE_CPU);
	assert_non_null(strstr(game.slow.detail, "\"update > scripts\" took 52 ms (usually 2.0 ms)"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(zones_of_one_name_are_grouped_and_the_heaviest_come_first),
		cmocka_unit_test(labels_may_span_batches_stray_or_never_close),
		cmocka_unit_test(labels_may_cross_a_pass_and_untimed_ones_are_their_parents_time),
		cmocka_unit_test(any_steps_give_a_tree_that_adds_up),
		cmocka_unit_test(numbered_labels_are_grouped_once_the_tree_is_full),
		cmocka_unit_test(a_counter_is_known_only_where_all_work_measured_it),
		cmocka_unit_test(counters_need_no_zones),
		cmocka_unit_test(a_stall_is_pinned_on_its_zone_though_an_earlier_frame_submitted_it),
		cmocka_unit_test(a_frame_whose_batch_ends_seconds_later_keeps_its_zones),
		cmocka_unit_test(the_live_rows_of_near_equals_keep_their_order),
		cmocka_unit_test(idle_time_is_starved_or_queued_over_all_queues),
		cmocka_unit_test(idle_time_needs_a_calibrated_clock),
		cmocka_unit_test(a_cpu_zone_that_never_closes_holds_its_children_and_their_waits),
		cmocka_unit_test(a_cpu_stutter_names_the_zone_that_grew),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
