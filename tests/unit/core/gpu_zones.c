#include "tests/unit/core/zoned_game.h"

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
	observe_commands(game.analysis, game.present.at_ns + FRAME_NS,
	                 &(struct command_totals){ .counts.of[COMMAND_DRAW] = 8, .submits = 1 });
	present();
}

TEST(a_counter_is_known_only_where_all_work_measured_it)
{
	begin(true);
	play_counted_frame(ALL_COUNTERS, false);
	play_counted_frame(1u << STATISTIC_VERTICES, false);
	play_counted_frame(ALL_COUNTERS, true);

	struct gpu_totals frames = finish(false);
	const struct gpu_totals *scene = &game.table->zones[0].gpu.totals, *ui = &game.table->zones[2].gpu.totals;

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

	struct gpu_totals frames = finish(false);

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
	assert_int_equal(game.breakdown.zone_count, 3);
	assert_int_equal(game.breakdown.zones[1].total_ns, MS(76));
	assert_int_equal(game.breakdown.zones[1].usual_ns, MS(1));

	size_t stalled_spans = 0;

	for (const struct span *span = game.breakdown.spans; span < game.breakdown.spans + game.breakdown.span_count;
	     span++)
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
	feed_advance(game.analysis, game.present.at_ns + MS(3000), false);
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
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
