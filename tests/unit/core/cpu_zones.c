#include "tests/unit/core/zoned_game.h"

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
	assert_true(feed_note(game.analysis, &note));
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
		cmocka_unit_test(a_cpu_zone_that_never_closes_holds_its_children_and_their_waits),
		cmocka_unit_test(a_cpu_stutter_names_the_zone_that_grew),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
