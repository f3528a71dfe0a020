/* The sections of `full` that appear only once they have data. */
#include "overlay/figure.h"
#include "tests/unit/overlay/scenes.h"

static void assert_in_one_row(const char *label, const char *figure)
{
	struct box box = box_of(label);

	for (int i = 0; i < scene.shape_count; i++) {
		const struct shape *shape = &scene.shapes[i];

		if (strcmp(text_of(shape), figure) == 0 && scene.panel.y + shape->box.y == box.y &&
		    scene.panel.x + shape->box.x > box.x)
			return;
	}
	fail_msg("no \"%s\" follows \"%s\"", figure, label);
}

static int bar_width(const char *name)
{
	for (int i = 1; i < scene.shape_count; i++)
		if (strcmp(text_of(&scene.shapes[i]), name) == 0 && is_bar_behind(i - 1, i))
			return scene.shapes[i - 1].box.width;
	return 0;
}

TEST(what_was_never_measured_takes_no_room)
{
	static const char *const absent[] = { "zones", "GPU idle", "Draws", "draws", "ecording", "Pipeline", "Derived" };
	struct live_view view = stutter_view();

	for (config.counter_view = 0; config.counter_view <= COUNTER_VIEW_OFF; config.counter_view++) {
		lay_out(&view, MODE_FULL);
		for (size_t i = 0; i < COUNT_OF(absent); i++)
			assert_int_equal(count_texts(absent[i]), 0);
	}
}

TEST(zones_are_indented_with_bars_as_long_as_their_time)
{
	struct live_view view = inspected_view();

	lay_out(&view, MODE_FULL);
	assert_true(box_of("GPU zones").y < box_of("scene").y && box_of("bloom").y < box_of("CPU zones").y);
	assert_true(box_of("scene").x < box_of("lighting").x);
	assert_int_equal(box_of("lighting").x, box_of("shadows").x);
	assert_int_equal(box_of("scene").x, box_of("post").x);
	assert_in_one_row("shadows", "0.75");
	assert_in_one_row("physics", "2.8");
	assert_in_range(bar_width("scene"), 10 * bar_width("bloom") - 5, 10 * bar_width("bloom") + 5);
	assert_in_range(bar_width("lighting"), 60, 120);
}

TEST(idle_time_is_given_for_each_frame)
{
	struct live_view view = inspected_view();

	lay_out(&view, MODE_FULL);
	assert_in_one_row("4.7", "ms starved");
	assert_in_one_row("0.30", "ms queued");
}

TEST(command_counts_alone_take_two_rows)
{
	struct live_view view = stutter_view();

	lay_out(&view, MODE_FULL);

	int height = scene.panel.height;

	view.gpu.counted_frames = 100;
	view.gpu.commands = inspected_view().gpu.commands;
	lay_out(&view, MODE_FULL);
	assert_int_equal(scene.panel.height - height, 2 * (box_of("Compiles").y - box_of("Submits").y));
	assert_in_one_row("Draws", "1,204");
	assert_in_one_row("Dispatches", "12");
	assert_in_one_row("Upload", "1.50");
	assert_in_one_row("Recording", "420");
}

TEST(counters_are_brief_detailed_or_off)
{
	struct live_view view = inspected_view();

	lay_out(&view, MODE_FULL);
	assert_in_one_row("Pipeline", "Vertices");
	assert_in_one_row("Overdraw", "2.50");
	assert_int_equal(count_texts("binds"), 0);

	int brief_height = scene.panel.height;

	config.counter_view = COUNTER_VIEW_DETAILED;
	config.scale = 1;
	assert_true(lay_out_in(&view, MODE_FULL, 1920, 1080));
	assert_true(scene.panel.height > brief_height);
	assert_in_one_row("binds", "3,410");
	assert_in_one_row("clipped_share", "25.0");
	assert_in_one_row("Cache hits", "87.5");
	assert_in_one_row("Bytes read from L2", "*");
	assert_in_one_row("Memory", "* in turns");
	assert_int_equal(count_texts("*"), 2);
	assert_true(box_of("Commands").y < box_of("Pipeline").y && box_of("Memory").y < box_of("Derived").y);

	config.counter_view = COUNTER_VIEW_OFF;
	lay_out(&view, MODE_FULL);
	assert_true(scene.panel.height < brief_height);
	assert_int_equal(count_texts("Pipeline") + count_texts("raws"), 0);
	assert_int_equal(count_texts("GPU zones"), 1);
}

TEST(no_brief_name_is_cut_at_any_scale)
{
	struct live_view view = inspected_view();

	view.gpu_zones.count = 0;
	for (int eighths = 6; eighths <= 32; eighths++) {
		config.scale = eighths / 8.0;
		assert_true(lay_out_in(&view, MODE_FULL, 3840, 2160));
		assert_int_equal(count_texts("…"), 0);
		assert_int_equal(count_texts("Overdraw"), 1);
	}
}

TEST(a_large_category_is_cut_short_in_brief)
{
	struct live_view view = overfull_view('x');
	struct counter_list list = *view.gpu.counter_list;

	for (size_t i = STATISTIC_COUNT; i < COUNTERS_MAX; i++)
		list.at[i].category = "Shader";
	view.gpu.counter_list = &list;
	assert_true(lay_out_in(&view, MODE_FULL, 1280, 800));
	assert_in_one_row("Shader", "+22 more  * in turns");
}

TEST(the_panel_keeps_its_rows_until_the_mode_changes)
{
	struct live_view all = inspected_view(), fewer = all, none = stutter_view();

	fewer.gpu_zones.count = 1;
	fewer.gpu.counter_list = NULL;
	lay_out(&all, MODE_FULL);

	struct box panel = scene.panel, slow = box_of("Slow frames");

	lay_out(&fewer, MODE_FULL);
	assert_is_at("Slow frames", slow);
	lay_out(&none, MODE_FULL);
	assert_fits_without_overlap(1280, 720);
	assert_memory_equal(&scene.panel, &panel, sizeof(panel));
	assert_in_one_row("GPU idle", FIGURE_DASH);
	lay_out(&none, MODE_FPS);
	lay_out(&none, MODE_FULL);
	assert_int_equal(count_texts("zones"), 0);
}

TEST(a_low_image_loses_the_lightest_zones_and_the_last_counters_but_keeps_its_scale)
{
	struct live_view view = inspected_view();

	config.counter_view = COUNTER_VIEW_DETAILED;
	config.scale = 1;
	assert_true(lay_out_in(&view, MODE_FULL, 640, 500));
	assert_fits_without_overlap(640, 500);
	assert_float_equal(scene.scale, 1, 0);
	assert_int_equal(count_texts("scene") + count_texts("lighting") + count_texts("draws"), 3);
	assert_int_equal(count_texts("bloom"), 0);
	assert_int_equal(count_texts("No room for 18 more"), 1);
}

TEST(the_longest_names_and_lists_fit_any_height)
{
	static const char fillers[] = { 'W', 'i', '\xFF', '\n' };

	for (uint32_t height = 230, i = 0; height < 5000; height += 7 + height / 12, i++) {
		struct live_view view = overfull_view(fillers[i / 2 % COUNT_OF(fillers)]);

		view.recording = true;
		config.counter_view = i % 2;
		config.position = i / 3 % 4;
		config.scale = 0.75 + i % 7 / 8.0;
		assert_true(lay_out_in(&view, MODE_FULL, 1920, height));
		assert_fits_without_overlap(1920, height);
		assert_int_equal(count_texts("Slow frames"), 1);
		assert_int_equal(count_texts("\n") + count_texts("\xFF"), 0);
		if (count_texts("zones") > 0)
			assert_int_equal(count_texts("REC"), 1);
		if (height > 2500)
			assert_true(count_texts("No room") == 0 && count_texts("…") > 2 * LIVE_ZONES_MAX);
	}
}

TEST(an_amount_has_about_three_digits_and_its_unit)
{
	static const struct {
		double value;
		const char *unit, *number, *shown_unit;
	} cases[] = {
		{ 0, "count", "0", "" },           { 0.25, "count", "0.25", "" },         { 3, "count", "3", "" },
		{ 12.4, "count", "12", "" },       { 9999.4, "count", "9,999", "" },      { 9999.6, "count", "10.0k", "" },
		{ 999.6e3, "count", "1.00M", "" }, { 1e30, "count", "999T", "" },         { 64, "bytes", "64", "B" },
		{ 1536, "bytes", "1.50", "KiB" },  { 0.637, "ns", "0.64", "ns" },         { 420e3, "ns", "420", "µs" },
		{ 1.8e9, "Hz", "1.80", "GHz" },    { 25e6, "cycles", "25.0M", "cycles" }, { 2.5, "ratio", "2.50", "" },
		{ NAN, "count", FIGURE_DASH, "" }, { INFINITY, "W", FIGURE_DASH, "W" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct figure figure = figure_amount(cases[i].value, cases[i].unit);

		assert_string_equal(figure.number, cases[i].number);
		assert_string_equal(figure.unit, cases[i].shown_unit);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(what_was_never_measured_takes_no_room, reset),
		cmocka_unit_test_setup(zones_are_indented_with_bars_as_long_as_their_time, reset),
		cmocka_unit_test_setup(idle_time_is_given_for_each_frame, reset),
		cmocka_unit_test_setup(command_counts_alone_take_two_rows, reset),
		cmocka_unit_test_setup(counters_are_brief_detailed_or_off, reset),
		cmocka_unit_test_setup(no_brief_name_is_cut_at_any_scale, reset),
		cmocka_unit_test_setup(a_large_category_is_cut_short_in_brief, reset),
		cmocka_unit_test_setup(the_panel_keeps_its_rows_until_the_mode_changes, reset),
		cmocka_unit_test_setup(a_low_image_loses_the_lightest_zones_and_the_last_counters_but_keeps_its_scale, reset),
		cmocka_unit_test_setup(the_longest_names_and_lists_fit_any_height, reset),
		cmocka_unit_test_setup(an_amount_has_about_three_digits_and_its_unit, reset),
	};

	return cmocka_run_group_tests(tests, load_font, free_font);
}
