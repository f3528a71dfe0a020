/* Segments, scenes, the game's marks and spans, through the analysis. */
#include <string.h>

#include "base/text.h"
#include "tests/unit/core/draw.h"
#include "tests/unit/feed.h"

#define MIB (UINT64_C(1) << 20)

static struct {
	struct analysis *analysis;
	struct present present;
	struct summary segments[4];
	struct scene_event scenes[4];
	struct slow_frame slow;
	struct frame_breakdown breakdown;
	size_t segment_count, scene_count;
} game;

static void on_slow(__attribute__((unused)) void *context, const struct slow_frame *slow,
                    const struct frame_breakdown *breakdown)
{
	game.slow = *slow;
	game.breakdown = *breakdown;
}

static void on_window(__attribute__((unused)) void *context, const struct window *window)
{
	assert_int_equal(window->frames, WINDOW_FRAMES);
}

static void on_segment(__attribute__((unused)) void *context, const struct summary *summary)
{
	game.segments[game.segment_count++ % COUNT_OF(game.segments)] = *summary;
}

static void on_scene(__attribute__((unused)) void *context, const struct scene_event *event)
{
	game.scenes[game.scene_count++ % COUNT_OF(game.scenes)] = *event;
}

static void play(int frames, double ms)
{
	while (frames-- > 0) {
		game.present.at_ns += MS(ms);
		feed_present(game.analysis, &game.present, 0);
		feed_advance(game.analysis, game.present.at_ns, false);
	}
}

static void begin(void)
{
	analysis_destroy(game.analysis);
	memset(&game, 0, sizeof(game));
	game.analysis = analysis_create(
		&(struct analysis_listener){ .slow = on_slow, .window = on_window, .segment = on_segment, .scene = on_scene });
	game.present = (struct present){ .at_ns = NS_PER_S, .window = 1, .tid = 1 };
	play(51, 10);
}

static void end(void)
{
	feed_advance(game.analysis, game.present.at_ns, true);
	OBSERVE(game.analysis, SEGMENT_END, .segment_end = { game.present.at_ns, SCOPE_SEGMENT, REASON_EXIT });
}

/* Sends a note, a millisecond into the frame in progress. */
static bool tell(enum note_kind kind, const char *text, int64_t length_ns)
{
	struct note note = {
		.kind = kind, .tid = 1, .at_ns = game.present.at_ns + MS(1), .length_ns = length_ns, .count = 1, .bytes = 100
	};

	memcpy(note.text, text, strlen(text) + 1);
	return feed_note(game.analysis, &note);
}

static void load(uint64_t read_bytes, uint64_t allocated_bytes)
{
	struct call call = {
		.start_ns = game.present.at_ns + MS(1),
		.end_ns = game.present.at_ns + MS(2),
		.cpu_start_ns = ABSENT,
		.bytes = allocated_bytes,
		.count = 1,
		.kind = CALL_ALLOCATION,
	};
	struct thread_sample sample = { .tid = 2, .at_ns = call.start_ns };

	feed_thread_sample(game.analysis, &sample, &(struct calls_since){ 0 });
	sample.at_ns = call.end_ns;
	sample.counts = &(struct kernel_counts){ .reads = 10, .read_bytes = read_bytes };
	feed_thread_sample(game.analysis, &sample, &(struct calls_since){ &call, 1, NULL, NULL });
}

TEST(a_segment_has_exactly_its_frames_though_they_are_judged_late)
{
	begin();
	tell(NOTE_SEGMENT, "cave\033", 0);
	play(1, 90);
	play(19, 10);
	tell(NOTE_SEGMENT, "", 0);
	play(20, 10);
	end();
	assert_int_equal(game.segment_count, 2);
	assert_string_equal(game.segments[0].name, "cave\uFFFD");
	assert_int_equal(game.segments[0].frames, 20);
	assert_int_equal(game.segments[0].max_ns, MS(90));
	assert_int_equal(game.segments[0].reason, REASON_ASKED);
	assert_int_equal(game.segments[1].since_t_ns, game.segments[0].t_ns);
	assert_string_equal(game.segments[1].name, "segment 2");
	assert_int_equal(game.segments[1].frames, 20);
	assert_int_equal(game.segments[1].reason, REASON_EXIT);

	struct live_view view;

	analysis_view(game.analysis, game.present.at_ns, &view);
	assert_true(view.low_1 < 20);
	tell(NOTE_SEGMENT, "calm", 0);
	play(10, 10);
	analysis_view(game.analysis, game.present.at_ns, &view);
	assert_float_equal(view.low_1, 100, 0.5);
}

TEST(the_map_adds_up_the_visits_to_each_scene)
{
	static const char *const stack_log[] = { "town", "town", "cave", "town" };

	begin();
	for (size_t i = 0; i < COUNT_OF(stack_log); i++) {
		tell(NOTE_SCENE, stack_log[i], 0);
		play(1, 50);
		play(19, 10);
	}
	end();

	const struct stutter_map *map = analysis_map(game.analysis);

	assert_int_equal(map->count, 3);
	assert_int_equal(map->places[0].frames, 50);
	assert_string_equal(map->places[1].name, "town");
	assert_int_equal(map->places[1].visits, 2);
	assert_int_equal(map->places[1].length_ns, MS(720));
	assert_int_equal(map->places[1].causes[CAUSE_UNATTRIBUTED].count, 3);
	assert_int_equal(map->places[2].causes[CAUSE_UNATTRIBUTED].lost_ns, MS(40));
}

TEST(more_places_than_the_map_holds_lose_no_frame)
{
	uint64_t frames = 0;

	begin();
	for (int i = 0; i < 3 * PLACES_MAX; i++) {
		char name[16];
		struct text text = TEXT_ON(name);

		text_format(&text, "room %d", i);
		tell(NOTE_SCENE, name, 0);
		tell(NOTE_SEGMENT, name, 0);
		play(2, 10);
	}
	end();
	for (size_t i = 0; i < analysis_map(game.analysis)->count; i++)
		frames += analysis_map(game.analysis)->places[i].frames;
	assert_int_equal(frames, 50 + 2 * 2 * 3 * PLACES_MAX);
}

TEST(reads_with_allocations_are_a_load_which_settles_ten_seconds_after_the_last)
{
	begin();
	load(200 * MIB, 0);
	play(1000, 10);
	load(0, 200 * MIB);
	play(1000, 10);
	assert_int_equal(game.scene_count, 0);

	load(50 * MIB, 40 * MIB);
	play(500, 10);
	load(50 * MIB, 40 * MIB);
	play(900, 10);
	assert_int_equal(game.scene_count, 1);
	assert_true(game.scenes[0].inferred);
	play(200, 10);
	assert_int_equal(game.scene_count, 2);
	assert_int_equal(game.scenes[1].step, SCENE_SETTLED);
	assert_int_equal(game.scenes[1].allocated_bytes, 80 * MIB);
	assert_in_range(game.scenes[1].t_ns - game.scenes[0].t_ns, MS(15000), MS(15020));
}

TEST(a_flood_of_marks_and_zones_is_summed_and_keeps_the_longest)
{
	begin();
	tell(NOTE_ZONE, "decompress", MS(0.9));
	for (int i = 0; i < 10000; i++) {
		assert_true(tell(NOTE_MARK, "textures", i == 7 ? 900 : 1));
		tell(NOTE_ZONE, "tiny", 1000);
	}
	play(1, 80);
	end();
	assert_int_equal(game.slow.work.game_mark_count, 1);
	assert_memory_equal(&game.slow.work.game_marks[0].mark, &((struct work_mark){ 10000, 1000000, 10899, 900 }),
	                    sizeof(struct work_mark));
	assert_int_equal(game.breakdown.span_count, BREAKDOWN_SPANS_MAX);
	assert_string_equal(game.breakdown.spans[0].name, "decompress");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_segment_has_exactly_its_frames_though_they_are_judged_late),
		cmocka_unit_test(the_map_adds_up_the_visits_to_each_scene),
		cmocka_unit_test(more_places_than_the_map_holds_lose_no_frame),
		cmocka_unit_test(reads_with_allocations_are_a_load_which_settles_ten_seconds_after_the_last),
		cmocka_unit_test(a_flood_of_marks_and_zones_is_summed_and_keeps_the_longest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
