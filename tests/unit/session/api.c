#include "session/intake/api.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "config/switches.h"
#include "include/culprit.h"
#include "session/intake/intake.h"
#include "tests/unit/unit.h"

#define THREADS 4
#define MARKS_EACH 20000

static struct note take(enum note_kind kind, const char *text)
{
	struct note note;

	assert_true(api_notes_take(&intake.api.notes, &note));
	assert_int_equal(note.kind, kind);
	assert_string_equal(note.text, text);
	return note;
}

static void expect_nothing_more(uint32_t dropped)
{
	struct note note;

	assert_false(api_notes_take(&intake.api.notes, &note));
	assert_int_equal(atomic_exchange(&intake.api.notes.dropped, 0), dropped);
}

TEST(an_inner_zone_lies_within_its_parent)
{
	char name[] = "outer";

	api_table()->zone_end();
	api_table()->zone_begin(name);
	name[0] = '?';
	api_table()->zone_begin(NULL);
	api_table()->zone_end();
	api_table()->zone_end();

	take(NOTE_ZONE_OPEN, "outer");

	struct note inner = take(NOTE_ZONE, "unnamed"), outer = take(NOTE_ZONE, "outer");

	assert_int_equal(inner.tid, gettid());
	assert_int_equal(inner.zone.depth, 1);
	assert_true(outer.at_ns - outer.length_ns <= inner.at_ns - inner.length_ns && inner.at_ns <= outer.at_ns);
	expect_nothing_more(0);
}

TEST(the_end_of_a_zone_that_is_too_deep_closes_no_other)
{
	api_table()->zone_begin("root");
	for (int i = 0; i < 40; i++)
		api_table()->zone_begin("deep");
	for (int i = 0; i < 40; i++)
		api_table()->zone_end();
	take(NOTE_ZONE_OPEN, "root");
	for (int i = 0; i < 30; i++)
		take(NOTE_ZONE_OPEN, "deep");
	for (int i = 0; i < 31; i++)
		take(NOTE_ZONE, "deep");
	expect_nothing_more(9);
	api_table()->zone_end();
	take(NOTE_ZONE, "root");
}

TEST(a_zone_tells_what_its_thread_used_inside_it)
{
	api_table()->allocated("before", 1);
	api_table()->zone_begin("load");
	api_table()->allocated("inside", 100);
	api_count_allocation(20);
	api_table()->message("loading");
	usleep(20000);
	api_table()->zone_end();
	take(NOTE_MESSAGE, "loading");

	struct note note = take(NOTE_ZONE, "load");
	struct thread_meters start = note.zone.at_start, end = note.zone.at_end;

	assert_int_equal(end.messages - start.messages, 1);
	assert_int_equal(end.allocations - start.allocations, 2);
	assert_int_equal(end.allocated_bytes - start.allocated_bytes, 120);
	assert_true(end.cpu_ns - start.cpu_ns < note.length_ns - 10 * NS_PER_MS);
}

TEST(a_long_text_is_cut_between_characters)
{
	char text[1000];
	struct text euros = TEXT_ON(text);

	text_add(&euros, "x");
	while (!euros.cut)
		text_add(&euros, "\xE2\x82\xAC");
	api_table()->message(text);
	text[1 + 68 * 3] = '\0';
	take(NOTE_MESSAGE, text);
}

TEST(a_flood_crowds_out_only_its_own_kind)
{
	struct note note;
	uint32_t zones = 0;

	for (int i = 0; i < 10000; i++) {
		api_table()->zone_begin("flood");
		api_table()->zone_end();
	}
	api_table()->scene("castle");
	while (api_notes_take(&intake.api.notes, &note) && note.kind == NOTE_ZONE)
		zones++;
	assert_string_equal(note.text, "castle");
	expect_nothing_more(10000 - zones);
}

static void *send_marks(void *finished)
{
	for (uint64_t i = 1; i <= MARKS_EACH; i++) {
		api_table()->mark("mark", 0, i, 3 * i);
		api_table()->allocated("shared", 2);
	}
	++*(_Atomic int *)finished;
	return NULL;
}

static int64_t value_of(const char *name)
{
	static struct resource_counts counts;

	counts.count = 0;
	api_sizes_add_to(&intake.api.sizes, &counts);
	for (size_t i = 0; i < counts.count; i++)
		if (strcmp(counts.items[i].name, name) == 0)
			return counts.items[i].value;
	return ABSENT;
}

TEST(what_many_threads_send_arrives_whole_or_is_counted)
{
	pthread_t threads[THREADS];
	_Atomic int finished = 0;
	uint32_t seen = 0;
	struct note note;

	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, send_marks, &finished), 0);
	for (int rounds_after = 0; rounds_after < 2; sched_yield()) {
		rounds_after += finished == THREADS;
		for (; api_notes_take(&intake.api.notes, &note); seen++)
			assert_int_equal(note.bytes, 3 * note.count);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	expect_nothing_more(THREADS * MARKS_EACH - seen);
	assert_int_equal(value_of("pool shared"), 2 * THREADS * MARKS_EACH);
	assert_int_equal(value_of("allocations in pool shared"), THREADS * MARKS_EACH);
}

static void *leave_a_zone_open(void *unused)
{
	api_table()->zone_end();
	api_table()->zone_begin("left open");
	return unused;
}

TEST(a_thread_that_ends_leaves_its_place_clean_for_another)
{
	for (int i = 0; i < 300; i++) {
		pthread_t thread;

		assert_int_equal(pthread_create(&thread, NULL, leave_a_zone_open, NULL), 0);
		pthread_join(thread, NULL);
	}
	expect_nothing_more(0);
}

TEST(sizes_keep_their_last_value_and_names_past_the_limit_are_counted)
{
	api_table()->set_size("a\ncache", 5);
	for (int i = 0; i < 40; i++)
		api_table()->set_size((char[]){ (char)('A' + i), '\0' }, 1);
	api_table()->set_size("a\ncache", 7);
	api_table()->freed("early", 100);
	assert_int_equal(value_of("game's a\xEF\xBF\xBD"
	                          "cache"),
	                 7);
	assert_int_equal(value_of("pool early"), 0);
	expect_nothing_more(9);
}

TEST(asking_for_gpu_time_makes_it_wanted)
{
	assert_false(intake.api.wants_gpu_time);
	assert_true(api_table()->gpu_busy_ns() < 0);
	assert_true(intake.api.wants_gpu_time);
	intake.api.gpu_busy_ns = 1234;
	intake.api.has_gpu_time = true;
	assert_int_equal(api_table()->gpu_busy_ns(), 1234);
}

TEST(a_switch_is_off_with_no_layer_or_one_too_old_to_have_switches)
{
	char problem[200];
	struct text text = TEXT_ON(problem);
	static struct culprit_table old;

	culprit_state = api_table();
	assert_non_null(switches_add("switch.fog", &text));
	intake.settings.switches_on = 1u << switches_find("fog");
	assert_true(culprit_switch("fog"));
	assert_false(culprit_switch("rain"));
	assert_false(culprit_switch(NULL));
	old = *api_table();
	old.size = offsetof(struct culprit_table, switch_is_on);
	culprit_state = &old;
	assert_false(culprit_switch("fog"));
	culprit_state = NULL;
	assert_false(culprit_switch("fog"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_inner_zone_lies_within_its_parent),
		cmocka_unit_test(the_end_of_a_zone_that_is_too_deep_closes_no_other),
		cmocka_unit_test(a_zone_tells_what_its_thread_used_inside_it),
		cmocka_unit_test(a_long_text_is_cut_between_characters),
		cmocka_unit_test(a_flood_crowds_out_only_its_own_kind),
		cmocka_unit_test(what_many_threads_send_arrives_whole_or_is_counted),
		cmocka_unit_test(a_thread_that_ends_leaves_its_place_clean_for_another),
		cmocka_unit_test(sizes_keep_their_last_value_and_names_past_the_limit_are_counted),
		cmocka_unit_test(asking_for_gpu_time_makes_it_wanted),
		cmocka_unit_test(a_switch_is_off_with_no_layer_or_one_too_old_to_have_switches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
