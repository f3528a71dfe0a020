#include "tests/unit/core/sampled_game.h"

TEST(each_lock_wait_comes_once_with_its_length_and_holder)
{
	static const double lengths_ms[] = { 70, 45, 3000 };
	size_t found = 0;

	begin();
	for (size_t i = 0; i < COUNT_OF(lengths_ms); i++) {
		set(WORKER, CAUSE_CPU, STREAM);
		spend(1, CAUSE_CPU, PICK_UP);
		spend(lengths_ms[i], CAUSE_LOCK, LOCK_WAIT);
		assert_pinned(CAUSE_LOCK, LOCK_WAIT, "pick_up");
		assert_string_equal(game.slow.brief, "pick_up, held by worker");
		assert_non_null(strstr(game.slow.detail, "the holder was in stream"));
	}
	stop_sampling();
	for (const struct placed_sample *wait = game.placed; wait < game.placed + game.placed_count; wait++) {
		if (wait->doing != CAUSE_LOCK)
			continue;
		/* An edge of a wait lies somewhere between two thread samples. */
		assert_within(wait->length_ns, MS(lengths_ms[found++ % COUNT_OF(lengths_ms)]), POLL_GAP_MAX_NS / 2);
		assert_true(wait->in_slow_frame && wait->stack == LOCK_WAIT && wait->holder == WORKER);
		assert_int_equal(wait->holder_stack, STREAM);
	}
	assert_int_equal(found, COUNT_OF(lengths_ms));
}

TEST(a_holder_that_seldom_has_a_processor_is_still_placed)
{
	size_t found = 0;

	begin();
	set(WORKER, CAUSE_CPU, STREAM);
	spend(1, CAUSE_CPU, PICK_UP);
	for (int turn = 0; turn < 5; turn++) {
		game.is_crowded = true;
		spend(36, CAUSE_LOCK, LOCK_WAIT);
		game.is_crowded = false;
		spend(4, CAUSE_LOCK, LOCK_WAIT);
	}
	assert_pinned(CAUSE_LOCK, LOCK_WAIT, "pick_up");
	assert_non_null(strstr(game.slow.detail, "the holder was in stream"));
	stop_sampling();
	for (const struct placed_sample *wait = game.placed; wait < game.placed + game.placed_count; wait++)
		found += wait->doing == CAUSE_LOCK && wait->holder_stack == STREAM;
	assert_int_equal(found, 1);
}

TEST(every_sample_is_placed_in_its_frame)
{
	begin();
	spend(70, CAUSE_CPU, SPLIT);
	play(50);
	spend(30, CAUSE_CPU, MERGE);
	stop_sampling();
	assert_int_equal(game.placed_running, game.running_samples);
	assert_int_equal(game.slow_frames, 1);
	assert_int_equal(game.ordinary_frames, 149);
	assert_string_equal(game.worker_name, "worker");
	for (const struct placed_sample *sample = game.placed; sample < game.placed + game.placed_count; sample++) {
		if (sample->doing != CAUSE_CPU)
			continue;
		if (sample->t_ns < MS(2000))
			assert_int_equal(sample->frame, 2 + sample->t_ns / MS(20));
		if (sample->stack == SPLIT || sample->stack == MERGE)
			assert_int_equal(sample->frame, sample->stack == SPLIT ? game.slow.frame : 0);
		assert_int_equal(sample->in_slow_frame, sample->frame == game.slow.frame);
	}
}

TEST(a_long_load_is_emitted_as_it_goes_in_bounded_memory)
{
	begin();
	spend(20000, CAUSE_CPU, MERGE);

	size_t used_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;

	spend(100000, CAUSE_CPU, SPLIT);
	assert_in_range(mallinfo2().uordblks + mallinfo2().hblkhd, 0, used_bytes + 100000);
	assert_in_range(game.running_samples - game.placed_running, 0, MS(650) / PERIOD_NS);
	spend(20000, CAUSE_CPU, HASH);
	assert_pinned(CAUSE_CPU, SPLIT, "split");
}

static void close_zone(const char *name, uint32_t depth, enum note_kind kind, double ms)
{
	struct note note = { kind, PRESENTER, game.now_ns, MS(ms), .zone.depth = depth };

	TEXT_COPY_PLAIN(note.text, name);
	assert_true(feed_note(game.analysis, &note));
}

TEST(a_sample_has_its_threads_innermost_zone)
{
	size_t in_zones = 0;

	begin();
	spend(30.5, CAUSE_CPU, SPLIT);
	spend(40, CAUSE_CPU, MERGE);
	close_zone("update", 0, NOTE_ZONE_OPEN, 70.5);
	close_zone("physics", 1, NOTE_ZONE, 40);
	close_zone("update", 0, NOTE_ZONE, 70.5);
	assert_pinned(CAUSE_CPU, REBUILD, "rebuild");
	stop_sampling();
	assert_int_equal(game.zone_count, 2);
	assert_string_equal(game.zones[2].name, "physics");
	assert_int_equal(game.zones[2].parent, 1);
	assert_int_equal(game.self_span.zone, 0);
	for (const struct placed_sample *sample = game.placed; sample < game.placed + game.placed_count; sample++) {
		if (sample->t_ns != MS(2000))
			assert_int_equal(sample->zone, sample->stack == SPLIT ? 1 : sample->stack == MERGE ? 2 : 0);
		in_zones += sample->zone != 0;
	}
	assert_in_range(in_zones, 35, 36);
}

TEST(a_zone_that_closes_after_its_samples_is_emitted_late)
{
	begin();
	spend(2000, CAUSE_CPU, SPLIT);
	close_zone("load", 0, NOTE_ZONE, 2000);
	assert_true(game.self_span.tid == PRESENTER && game.self_span.zone == 1);
	assert_int_equal(game.self_span.start_t_ns, MS(2000));
	assert_int_equal(game.self_span.end_t_ns, MS(4000));
}

TEST(a_slow_frame_waits_for_its_samples_but_not_for_ever)
{
	begin();
	game.is_stalled = true;
	spend(70, CAUSE_CPU, SPLIT);
	play(8);
	assert_true(analysis_awaits_samples(game.analysis));
	assert_int_equal(game.slow_count, 0);
	assert_pinned(CAUSE_CPU, 0, "");
}

TEST(sampling_can_stop_and_start_again)
{
	begin();
	stop_sampling();

	uint64_t placed = game.placed_running;

	spend(70, CAUSE_CPU, SPLIT);
	assert_pinned(CAUSE_CPU, 0, "");
	play(50);
	assert_int_equal(game.placed_running, placed);
	start_sampling();
	play(50);
	spend(70, CAUSE_CPU, SPLIT);
	assert_pinned(CAUSE_CPU, SPLIT, "split");
	stop_sampling();
	assert_int_equal(game.slow_frames, 1);
	assert_int_equal(game.ordinary_frames, 169);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_lock_wait_comes_once_with_its_length_and_holder),
		cmocka_unit_test(a_holder_that_seldom_has_a_processor_is_still_placed),
		cmocka_unit_test(every_sample_is_placed_in_its_frame),
		cmocka_unit_test(a_long_load_is_emitted_as_it_goes_in_bounded_memory),
		cmocka_unit_test(a_sample_has_its_threads_innermost_zone),
		cmocka_unit_test(a_zone_that_closes_after_its_samples_is_emitted_late),
		cmocka_unit_test(a_slow_frame_waits_for_its_samples_but_not_for_ever),
		cmocka_unit_test(sampling_can_stop_and_start_again),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	analysis_destroy(game.analysis);
	return failures;
}
