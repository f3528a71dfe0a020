#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording/samples.h"
#include "recording/samples_format.h"
#include "tests/unit/recording/fixture.h"

#define SAMPLE_COUNT 1500
#define NAME_AT(cause) (SAMPLES_MAGIC_BYTES + RECORD_HEAD_BYTES + 16 * (cause))

static struct code_module modules[] = { { 0 }, { "/games/a\nb", { 1, 2, 3 }, 3, UINT64_C(1) << 33, -5 } };
static struct stack_node nodes[STACK_DEPTH_MAX + 2] = {
	{ 0 }, { 0, 1, 0x1000, 0, NULL }, { 1, 1, 0x2000, 0, NULL }, { 1, 0, UINT64_MAX, 0, NULL }
};
static char problem_buffer[PATH_MAX];

static struct samples_writer *begin(void)
{
	struct samples_writer *writer = samples_writer_create(AT_FDCWD);

	assert_non_null(writer);
	samples_write_sampling(writer, &(struct sampling){ SAMPLER_TIMER, 2 * NS_PER_MS, 0, "no counters" });
	samples_write_stacks(writer, &(struct stack_table){ nodes, modules, 2, 1 });
	samples_write_stacks(writer, &(struct stack_table){ nodes, modules, 3, 1 });
	samples_write_zone(writer, &(struct sampled_zone){ 0, "update" });
	samples_write_zone(writer, &(struct sampled_zone){ 1, "physics\x1b" });
	return writer;
}

/* Eight threads at 500 Hz, with a wait now and then. */
static void make_sample(int number, struct placed_sample *sample)
{
	memset(sample, 0, sizeof(*sample));
	sample->t_ns = (number * INT64_C(250) + number * INT64_C(7919) % 900) * NS_PER_US;
	sample->length_ns = 2 * NS_PER_MS;
	sample->frame = 2 + number / 64;
	sample->tid = 4000 + number % 8;
	sample->stack = number % 4;
	sample->zone = number / 100 % 3;
	sample->in_slow_frame = sample->frame % 10 == 0;
	sample->doing = CAUSE_CPU;
	if (number % 50 == 7) {
		sample->doing = CAUSE_LOCK;
		sample->length_ns = number * NS_PER_MS;
		sample->holder = 4001;
		sample->holder_stack = 2;
	}
	sample->events[CPU_BRANCH_MISSES] = number % 70 ? 0 : UINT32_MAX;
}

static void write_samples(struct samples_writer *writer, int count)
{
	struct placed_sample sample;

	for (int number = 0; number < count; number++) {
		make_sample(number, &sample);
		samples_write_sample(writer, &sample);
	}
}

static void write_run(void)
{
	struct samples_writer *writer = begin();

	samples_write_thread(writer, &(struct thread_name){ 4001, "old" });
	samples_write_thread(writer, &(struct thread_name){ 4000, "main" });
	samples_write_thread(writer, &(struct thread_name){ 4001, "new" });
	samples_write_frames(writer, &(struct sampled_frames){ 2, 8, 0, NS_PER_S, false });
	samples_write_frames(writer, &(struct sampled_frames){ 10, 1, NS_PER_S, 2 * NS_PER_S, true });
	samples_write_lost(writer, 3);
	samples_write_lost(writer, 4);
	write_samples(writer, SAMPLE_COUNT);
	samples_writer_destroy(writer);
}

static struct samples *load(void)
{
	struct text problem = TEXT_ON(problem_buffer);

	return samples_load(".", &problem);
}

static int64_t file_bytes(void)
{
	struct stat status;

	assert_int_equal(stat(SAMPLES_FILE, &status), 0);
	return status.st_size;
}

static void patch(int64_t offset, const void *bytes, size_t count)
{
	int file = open(SAMPLES_FILE, O_WRONLY | O_CLOEXEC);

	assert_int_equal(pwrite(file, bytes, count, offset), count);
	close(file);
}

/* Returns the number of samples. */
static int assert_first_samples(const struct samples *samples)
{
	struct samples_cursor cursor = { 0 };
	struct placed_sample expected;
	int count = 0;

	for (const struct placed_sample *sample; (sample = samples_next(samples, &cursor));) {
		make_sample(count++, &expected);
		assert_memory_equal(sample, &expected, sizeof(expected));
	}
	assert_int_equal(count, samples->sample_count);
	return count;
}

TEST(all_that_was_written_is_read)
{
	write_run();

	struct samples *samples = load();

	assert_int_equal(assert_first_samples(samples), SAMPLE_COUNT);
	assert_in_range(file_bytes(), 0, 7 * SAMPLE_COUNT);
	assert_int_equal(samples->sampling.kind, SAMPLER_TIMER);
	assert_int_equal(samples->sampling.period_ns, 2 * NS_PER_MS);
	assert_string_equal(samples->sampling.no_events_because, "no counters");
	assert_string_equal(samples->modules[1].path, modules[1].path);
	assert_memory_equal(samples->modules[1].build_id, modules[1].build_id, BUILD_ID_BYTES_MAX);
	assert_int_equal(samples->modules[1].file_bytes, modules[1].file_bytes);
	assert_int_equal(samples->modules[1].modified_ns, -5);
	assert_int_equal(samples->last_node, 3);
	assert_int_equal(samples->nodes[3].caller, 1);
	assert_int_equal(samples->nodes[3].address, UINT64_MAX);
	assert_int_equal(samples->zones[2].parent, 1);
	assert_string_equal(samples->zones[2].name, "physics\xEF\xBF\xBD");
	assert_int_equal(samples->thread_count, 2);
	assert_string_equal(samples_thread_name(samples, 4001), "new");
	assert_string_equal(samples_thread_name(samples, 4002), "");
	assert_int_equal(samples->ordinary_frames, 8);
	assert_int_equal(samples->slow_frames, 1);
	assert_int_equal(samples->frames[1].end_t_ns, 2 * NS_PER_S);
	assert_int_equal(samples->lost, 7);
	assert_int_equal(samples->damaged_records, 0);
	samples_destroy(samples);
}

TEST(a_long_frame_and_a_long_zone_claim_the_samples_that_went_before_them)
{
	struct samples_writer *writer = begin();
	struct samples_cursor cursor = { 0 };

	for (int64_t s = 0; s < 5; s++)
		samples_write_sample(writer, &(struct placed_sample){ s * NS_PER_S, .tid = 7, .doing = CAUSE_CPU });
	samples_write_self_span(writer, &(struct late_self_span){ 8, 1, 0, 9 * NS_PER_S });
	samples_write_self_span(writer, &(struct late_self_span){ 7, 2, 2 * NS_PER_S, 4 * NS_PER_S });
	samples_write_frames(writer, &(struct sampled_frames){ 9, 1, NS_PER_S, 3 * NS_PER_S, true });
	samples_writer_destroy(writer);

	struct samples *samples = load();

	for (int s = 0; s < 5; s++) {
		const struct placed_sample *sample = samples_next(samples, &cursor);

		assert_int_equal(sample->frame, s == 1 || s == 2 ? 9 : 0);
		assert_int_equal(sample->in_slow_frame, s == 1 || s == 2);
		assert_int_equal(sample->zone, s == 2 || s == 3 ? 2 : 0);
	}
	samples_destroy(samples);
}

TEST(a_file_cut_anywhere_keeps_its_beginning)
{
	write_run();
	for (int64_t bytes = file_bytes() - 1; bytes >= 0; bytes -= bytes < NAME_AT(CAUSE_COUNT) + 200 ? 1 : 97) {
		assert_int_equal(truncate(SAMPLES_FILE, bytes), 0);

		struct samples *samples = load();

		assert_in_range(assert_first_samples(samples), MAX(bytes - NAME_AT(CAUSE_COUNT) - 4400, 0) / 7,
		                SAMPLE_COUNT - 1);
		assert_int_equal(samples->damaged_records, 0);
		samples_destroy(samples);
	}
}

static void assert_in_bounds(const struct samples *samples)
{
	struct samples_cursor cursor = { 0 };
	uint64_t count = 0;

	for (uint32_t node = 1; node <= samples->last_node; node++)
		assert_true(samples->nodes[node].caller < node && samples->nodes[node].module <= samples->last_module);
	for (uint32_t zone = 1; zone <= samples->last_zone; zone++)
		assert_true(samples->zones[zone].parent < zone);
	for (const struct placed_sample *sample; (sample = samples_next(samples, &cursor)); count++)
		assert_true(sample->stack <= samples->last_node && sample->holder_stack <= samples->last_node &&
		            sample->zone <= samples->last_zone && sample->doing < CAUSE_COUNT && sample->t_ns >= 0);
	assert_int_equal(count, samples->sample_count);
}

TEST(damage_is_skipped_and_counted)
{
	unsigned seed = 6;
	uint64_t damaged = 0;

	for (int round = 0; round < 200; round++) {
		write_run();
		for (int i = 0; i < 3; i++)
			patch(NAME_AT(CAUSE_COUNT) + rand_r(&seed) % (round % 2 ? 160 : 8000), &(char){ (char)rand_r(&seed) }, 1);

		struct samples *samples = load();

		assert_in_bounds(samples);
		damaged += samples->damaged_records > 0;
		samples_destroy(samples);
		unlink(SAMPLES_FILE);
	}
	assert_in_range(damaged, 100, 200);
}

TEST(no_stack_is_deeper_than_the_limit)
{
	struct samples_writer *writer = begin();

	for (uint32_t node = 4; node < COUNT_OF(nodes); node++)
		nodes[node].caller = node - 1;
	samples_write_stacks(writer, &(struct stack_table){ nodes, modules, COUNT_OF(nodes) - 1, 1 });
	samples_writer_destroy(writer);
	patch(file_bytes(), (const unsigned char[]){ RECORD_NODES, 5, 0, 0x82, 1, 1, 0, 0 }, 8);

	struct samples *samples = load();

	assert_int_equal(samples->last_node, STACK_DEPTH_MAX + 2);
	assert_int_equal(samples->nodes[STACK_DEPTH_MAX + 1].caller, STACK_DEPTH_MAX);
	assert_int_equal(samples->nodes[STACK_DEPTH_MAX + 2].caller, 0);
	assert_int_equal(samples->damaged_records, 1);
	samples_destroy(samples);
}

TEST(unknown_records_and_fields_are_passed_over)
{
	write_run();
	patch(file_bytes(), (const unsigned char[]){ 200, 2, 0, 0xFF, 0xFF, RECORD_LOST, 2, 0, 10, 99 }, 10);

	struct samples *samples = load();

	assert_int_equal(samples->lost, 17);
	assert_int_equal(samples->damaged_records, 0);
	samples_destroy(samples);
}

/* Returns CAUSE_CPU if no wait can be read. */
static enum cause cause_of_first_wait(void)
{
	struct samples *samples = load();
	struct samples_cursor cursor = { 0 };
	enum cause cause = CAUSE_CPU;

	for (const struct placed_sample *sample; cause == CAUSE_CPU && (sample = samples_next(samples, &cursor));)
		cause = sample->doing;
	samples_destroy(samples);
	return cause;
}

TEST(the_files_own_names_decide_its_causes)
{
	write_run();
	assert_int_equal(cause_of_first_wait(), CAUSE_LOCK);
	patch(NAME_AT(CAUSE_LOCK), "file", 4);
	assert_int_equal(cause_of_first_wait(), CAUSE_FILE);
	patch(NAME_AT(CAUSE_LOCK), "moon", 4);
	assert_int_equal(cause_of_first_wait(), CAUSE_UNATTRIBUTED);
	patch(SAMPLES_MAGIC_BYTES, &(char){ RECORD_NOTHING }, 1);
	assert_int_equal(cause_of_first_wait(), CAUSE_CPU);
}

TEST(other_files_are_refused_with_a_reason)
{
	assert_null(load());
	assert_int_equal(errno, ENOENT);
	assert_string_equal(problem_buffer, "");
	write_file(SAMPLES_FILE, "CULPRITS\3...");
	assert_null(load());
	assert_non_null(strstr(problem_buffer, "newer"));
	write_file(SAMPLES_FILE, "samples");
	assert_null(load());
	assert_non_null(strstr(problem_buffer, "not a file of Culprit's"));
	assert_int_equal(truncate(SAMPLES_FILE, SAMPLES_BYTES_MAX + 1), 0);
	assert_null(load());
	assert_non_null(strstr(problem_buffer, "larger"));
	unlink(SAMPLES_FILE);
	assert_int_equal(mkfifo(SAMPLES_FILE, 0600), 0);
	assert_null(load());
	assert_non_null(strstr(problem_buffer, "not a regular file"));
}

TEST(a_failed_write_ends_the_file_whole)
{
	struct samples_writer *writer = begin();
	struct rlimit limit;

	getrlimit(RLIMIT_FSIZE, &limit);
	signal(SIGXFSZ, SIG_IGN);
	take_problems();
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 100000, limit.rlim_max });
	write_samples(writer, 50000);
	setrlimit(RLIMIT_FSIZE, &limit);
	write_samples(writer, 10);
	samples_writer_destroy(writer);
	assert_int_equal(take_problems(), 1);

	struct samples *samples = load();

	assert_in_range(assert_first_samples(samples), 8000, 20000);
	samples_destroy(samples);
}

TEST(past_its_limits_it_keeps_slow_frames_and_then_nothing)
{
	struct samples_writer *writer = begin();
	struct sampling filler = { 0 };
	struct placed_sample ordinary = { .doing = CAUSE_CPU }, slow = { .doing = CAUSE_CPU, .in_slow_frame = true };

	memset(filler.no_events_because, 'x', sizeof(filler.no_events_because) - 1);
	take_problems();
	for (int stage = 0; stage < 2; stage++) {
		while (!take_problems())
			for (int i = 0; i < 1000; i++)
				samples_write_sampling(writer, &filler);
		assert_non_null(strstr(last_problem, stage ? "160 MiB, so no more" : "128 MiB, so only slow"));
		samples_write_sample(writer, &ordinary);
		samples_write_sample(writer, &slow);
	}
	samples_writer_destroy(writer);

	struct samples *samples = load();

	assert_true(samples->lacks_ordinary && samples->lacks_end);
	assert_int_equal(samples->sample_count, 1);
	assert_true(samples_next(samples, &(struct samples_cursor){ 0 })->in_slow_frame);
	samples_destroy(samples);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(all_that_was_written_is_read),
		FIXTURE_TEST(a_long_frame_and_a_long_zone_claim_the_samples_that_went_before_them),
		FIXTURE_TEST(a_file_cut_anywhere_keeps_its_beginning),
		FIXTURE_TEST(damage_is_skipped_and_counted),
		FIXTURE_TEST(no_stack_is_deeper_than_the_limit),
		FIXTURE_TEST(unknown_records_and_fields_are_passed_over),
		FIXTURE_TEST(the_files_own_names_decide_its_causes),
		FIXTURE_TEST(other_files_are_refused_with_a_reason),
		FIXTURE_TEST(a_failed_write_ends_the_file_whole),
		FIXTURE_TEST(past_its_limits_it_keeps_slow_frames_and_then_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
