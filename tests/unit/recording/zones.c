#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording/events/encode.h"
#include "tests/unit/recording/fixture.h"
#include "tests/unit/recording/gpu_samples.h"

/* The caller owns the result. */
static json_t *read_zones(void)
{
	char buffer[512];
	struct text problem = TEXT_ON(buffer);
	struct reader *reader = reader_create(RUN_FOLDER, &problem);

	assert_non_null(reader);
	while (reader_next(reader)) {
	}
	assert_string_equal(buffer, "");
	assert_int_equal(reader_damage(reader).lines, 0);

	json_t *zones = json_incref(reader_zones(reader));

	reader_destroy(reader);
	return zones;
}

static void assert_zones_at(int64_t t_ns, size_t count)
{
	json_t *zones = read_zones();

	assert_int_equal(decode_time_ns(zones), t_ns);
	assert_int_equal(json_array_size(json_object_get(zones, "zones")), count);
	json_decref(zones);
}

static json_t *encoded_summary(const struct summary *summary)
{
	static char buffer[EVENT_BYTES];
	struct text json = TEXT_ON(buffer);

	encode_summary(&json, summary);
	assert_false(json.cut);
	return json_loads(buffer, 0, NULL);
}

TEST(a_summary_gives_the_gpus_work_per_frame)
{
	struct summary summary = sample_summary(REASON_EXIT, SAMPLE_FRAMES);

	summary.gpu = sample_totals();

	json_t *event = encoded_summary(&summary);

	assert_json(json_object_get(event, "counters"),
	            "{'draws':310.5,'dispatches':2,'binds':900,'transfers':1,'barriers':7,'submits':2,"
	            "'uploaded_bytes':1048576,'fragment_invocations':3000000,'Shader \\'busy\\'':62.5,'fragment_ns':2,"
	            "'overdraw':3}");
	assert_json(json_object_get(json_object_get(event, "counter_info"), "Shader \"busy\""),
	            "{'category':'Cores','unit':'%','takes_turns':true,'frames':50}");
	assert_json(json_object_get(event, "recording"),
	            "{'ms':1.2,'inside':{'draws':0.4,'binds':0.25},'slowest':'vkCmdDrawIndexed','slowest_ms':1.5}");
	assert_json(json_object_get(event, "gpu_idle"), "{'frames':100,'starved_ms':400,'queued_ms':50,'gaps':90,"
	                                                "'longest_ms':12,'start_delay_ms':0.3,'longest_start_delay_ms':2}");
	json_decref(event);
}

TEST(zones_have_paths_shares_and_only_what_was_measured)
{
	struct recording *recording = record_game("game");
	struct zone_table *gpu = sample_gpu_zones(), *cpu = sample_cpu_zones();

	recording_set_zones(recording, NS_PER_S, gpu, cpu, true);
	recording_destroy(recording);

	json_t *event = read_zones();

	assert_json(json_array_get(json_object_get(event, "zones"), 1),
	            "{'path':['scene','Shadows'],'kind':'label','calls':100,'frames':100,'gpu_ms':400,'self_ms':300,"
	            "'mean_ms':4,'max_ms':8,'share':0.6667,'recording_ms':30,'delay_ms':0.25,'counters':{'draws':12,"
	            "'dispatches':0,'binds':0,'transfers':0,'barriers':0,'uploaded_bytes':0}}");
	assert_json(json_array_get(json_object_get(event, "zones"), 5),
	            "{'path':['post','blur'],'kind':'pass','calls':100,'frames':100,'gpu_ms':300,'self_ms':300,"
	            "'mean_ms':3,'max_ms':6,'share':0.9375}");
	assert_json(
		json_array_get(json_object_get(event, "cpu_zones"), 0),
		"{'path':['load'],'calls':100,'frames':100,'cpu_ms':200,'self_ms':120,'mean_ms':2,'max_ms':4,'share':0.2,"
		"'running_ms':50,'waiting':{'file':140,'lock':10},'messages':3,'allocations':7,"
		"'allocated_bytes':7340032}");
	assert_non_null(strstr(read_file(RUN_FOLDER "/" LOG_FILE), "    Shadows: 4.00 ms, self 3.00 ms"));
	json_decref(event);
	free(gpu);
	free(cpu);
}

TEST(the_latest_zones_are_on_disk_until_the_last_become_an_event)
{
	struct recording *recording = record_game("game");
	struct zone_table *gpu = sample_gpu_zones();

	recording_set_zones(recording, 0, NULL, NULL, false);
	assert_int_not_equal(access(RUN_FOLDER "/" ZONES_FILE, F_OK), 0);
	recording_set_zones(recording, NS_PER_S, gpu, NULL, false);
	assert_zones_at(NS_PER_S, 6);
	gpu->count = 2;
	recording_set_zones(recording, 2 * NS_PER_S, gpu, NULL, false);
	assert_zones_at(2 * NS_PER_S, 2);
	recording_set_zones(recording, 3 * NS_PER_S, gpu, NULL, true);
	assert_int_not_equal(access(RUN_FOLDER "/" ZONES_FILE, F_OK), 0);
	assert_zones_at(3 * NS_PER_S, 2);
	/* A game may outlive what looked like its crash. */
	recording_set_zones(recording, 4 * NS_PER_S, gpu, NULL, false);
	assert_zones_at(4 * NS_PER_S, 2);
	recording_destroy(recording);
	free(gpu);
}

TEST(the_last_zones_are_kept_when_the_events_can_grow_no_more)
{
	struct recording *recording = record_game("game");
	struct zone_table *gpu = sample_gpu_zones();
	struct rlimit old;

	assert_int_equal(getrlimit(RLIMIT_FSIZE, &old), 0);
	signal(SIGXFSZ, SIG_IGN);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4096, old.rlim_max }), 0);
	while (recording_state(recording) == RECORDING_GROWS)
		recording_add_message(recording, 0, "filler");
	recording_set_zones(recording, NS_PER_S, gpu, NULL, true);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &old), 0);
	assert_zones_at(NS_PER_S, 6);
	recording_destroy(recording);
	free(gpu);
}

TEST(the_largest_trees_lose_their_lightest_zones_to_fit_a_line)
{
	struct recording *recording = record_game("game");
	struct zone_table *table = sample_table();
	char name[ZONE_NAME_BYTES] = { 0 };

	memset(name, '"', sizeof(name) - 1);
	for (uint32_t i = 0; i < ZONES_MAX; i++)
		add_sample_zone(table, name, MIN(i, ZONE_DEPTH_MAX - 1), 1000 - i, 1);
	for (int is_last = 0; is_last <= 1; is_last++) {
		recording_set_zones(recording, is_last, table, table, is_last);

		json_t *event = read_zones();
		const json_t *gpu = json_object_get(event, "zones"), *cpu = json_object_get(event, "cpu_zones");
		size_t kept = json_array_size(gpu);

		assert_in_range(kept, 2 * ZONE_DEPTH_MAX, ZONES_MAX - 1);
		assert_int_equal(kept + decode_count(event, "zones_omitted"), ZONES_MAX);
		assert_int_equal(decode_count(json_array_get(gpu, kept - 1), "gpu_ms"), 1001 - kept);
		assert_in_range(json_array_size(cpu), ZONE_DEPTH_MAX, ZONES_MAX - 1);
		assert_int_equal(json_array_size(cpu) + decode_count(event, "cpu_zones_omitted"), ZONES_MAX);
		json_decref(event);
	}
	recording_destroy(recording);
	free(table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(a_summary_gives_the_gpus_work_per_frame),
		FIXTURE_TEST(zones_have_paths_shares_and_only_what_was_measured),
		FIXTURE_TEST(the_latest_zones_are_on_disk_until_the_last_become_an_event),
		FIXTURE_TEST(the_last_zones_are_kept_when_the_events_can_grow_no_more),
		FIXTURE_TEST(the_largest_trees_lose_their_lightest_zones_to_fit_a_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
