#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording/format.h"
#include "recording/read/catalog.h"
#include "tests/unit/recording/fixture.h"

#define START "{\"type\":\"start\",\"t\":0,\"format\":1}"
#define SLOW "{\"type\":\"slow\",\"t\":1,\"ms\":50}"

static char problem[512];
static struct damage damage;

/* Returns the number of events after `start`, or -1 on failure. */
static int count_events_in(const char *path)
{
	struct text text = TEXT_ON(problem);
	struct reader *reader = reader_create(path, &text);
	int count = 0;

	if (!reader)
		return -1;
	while (reader_next(reader))
		count++;
	damage = reader_damage(reader);
	count = reader_failed(reader) ? -1 : count;
	reader_destroy(reader);
	return count;
}

static int count_events(const char *content)
{
	write_file(EVENTS_FILE, content);
	return count_events_in(".");
}

TEST(a_file_that_went_through_an_editor_reads_the_same)
{
	assert_int_equal(count_events("\xEF\xBB\xBF\r\n" START "\r\n\r\n \t\r\n  " SLOW " \r\n" SLOW), 2);
	assert_int_equal(damage.lines, 0);
}

TEST(a_file_cut_anywhere_gives_its_whole_events)
{
	static const char whole[] = START "\n" SLOW "\n" SLOW "\n";

	for (size_t length = strlen(START); length < sizeof(whole); length++) {
		char cut[sizeof(whole)] = { 0 };

		memcpy(cut, whole, length);
		assert_int_equal(count_events(cut), (length - strlen(START)) / strlen("\n" SLOW));
		assert_int_equal(damage.lines, 0);
	}
}

TEST(damage_in_the_middle_is_counted_and_passed_over)
{
	assert_int_equal(count_events(START "\n" SLOW "\n\n{\"type\":\"sl\n[1]\n" SLOW "\n\xFF\n" SLOW "\n{\"ty\n\n"), 3);
	assert_int_equal(damage.lines, 3);
	assert_int_equal(damage.first_line, 4);
}

TEST(an_unknown_event_is_no_damage)
{
	assert_int_equal(count_events(START "\n{\"type\":\"weather\",\"rain\":[1]}\n" SLOW "\n"), 2);
	assert_int_equal(damage.lines, 0);
}

static void assert_refused(const char *content, const char *reason)
{
	assert_int_equal(count_events(content), -1);
	assert_non_null(strstr(problem, reason));
}

TEST(what_cannot_be_read_is_refused_with_the_reason)
{
	assert_refused("", "is empty");
	assert_refused("fps,frametime\n60,16\n", "is no recording");
	assert_refused(SLOW "\n", "is no recording");
	assert_refused("{\"type\":\"start\"}\n", "is no recording");
	assert_refused("{\"type\":\"start\",\"format\":2}\n", "has format 2");
	assert_int_equal(count_events_in("no\033where"), -1);
	assert_string_equal(problem, "no\uFFFDwhere cannot be read: No such file or directory");
	assert_int_equal(mkfifo("pipe", 0600), 0);
	assert_int_equal(count_events_in("pipe"), -1);
	assert_non_null(strstr(problem, "not a regular file"));
}

TEST(a_line_may_reach_the_limit_but_not_pass_it)
{
	static char content[EVENT_LINE_BYTES_MAX + 256];
	struct text text = TEXT_ON(content);

	text_format(&text, START "\n%*s", (int)EVENT_LINE_BYTES_MAX, SLOW);
	assert_int_equal(count_events(content), 1);
	text_add(&text, " ");
	assert_refused(content, "over 1 MiB");
}

TEST(figures_beyond_belief_are_absent)
{
	json_t *event = json_loads("{\"t\":1e300,\"ms\":\"50\",\"usual_ms\":-4,\"frame\":1e300,\"tid\":1e12,\"thread\":7,"
	                           "\"cause\":\"gremlins\",\"parts\":{\"gremlins\":2,\"unattributed\":1,\"cpu\":1e300},"
	                           "\"detail\":\"\\u001b[2J\",\"work\":{\"threads\":[1,2,3,4,5,6,7,8,9,10]}}",
	                           0, NULL);
	struct slow_frame slow;

	decode_slow(event, &slow);
	json_decref(event);
	assert_int_equal(slow.t_ns, 0);
	assert_int_equal(slow.length_ns, ABSENT);
	assert_int_equal(slow.usual_ns, ABSENT);
	assert_int_equal(slow.frame, 0);
	assert_int_equal(slow.tid, 0);
	assert_string_equal(slow.thread, "");
	assert_string_equal(slow.detail, "\uFFFD[2J");
	assert_int_equal(slow.cause, CAUSE_UNATTRIBUTED);
	assert_int_equal(slow.parts.ns[CAUSE_UNATTRIBUTED], 3 * NS_PER_MS);
	assert_int_equal(slow.parts.ns[CAUSE_CPU], 0);
	assert_int_equal(slow.work.thread_count, WORK_THREADS_MAX);
}

TEST(the_catalog_is_in_order_of_starting)
{
	struct run_info later = sample_run("a"), earlier = sample_run("z");
	struct catalog catalog;

	later.started++;
	earlier.started--;
	recording_destroy(recording_create("out", NULL, &later));
	for (int i = 0; i < 10; i++)
		recording_destroy(record_game("game"));
	recording_destroy(recording_create("elsewhere", NULL, &earlier));
	assert_int_equal(symlink("../elsewhere/z", "out/z"), 0);
	assert_int_equal(symlink(".", "out/loop"), 0);

	assert_true(catalog_init(&catalog, "out"));
	assert_int_equal(catalog.count, 12);
	assert_string_equal(catalog.entries[0].folder, "out/z/2023-11-14_22-13-19");
	assert_string_equal(catalog.entries[1].folder, RUN_FOLDER);
	assert_string_equal(catalog.entries[10].folder, RUN_FOLDER "-10");
	assert_string_equal(catalog.entries[11].folder, "out/a/2023-11-14_22-13-21");
	catalog_finish(&catalog);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(a_file_that_went_through_an_editor_reads_the_same),
		FIXTURE_TEST(a_file_cut_anywhere_gives_its_whole_events),
		FIXTURE_TEST(damage_in_the_middle_is_counted_and_passed_over),
		FIXTURE_TEST(an_unknown_event_is_no_damage),
		FIXTURE_TEST(what_cannot_be_read_is_refused_with_the_reason),
		FIXTURE_TEST(a_line_may_reach_the_limit_but_not_pass_it),
		FIXTURE_TEST(figures_beyond_belief_are_absent),
		FIXTURE_TEST(the_catalog_is_in_order_of_starting),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
