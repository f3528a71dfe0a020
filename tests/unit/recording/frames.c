/* The flight recorder, frames.csv and captures. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording/flight.h"
#include "recording/format.h"
#include "recording/write/system_info.h"
#include "tests/unit/recording/fixture.h"

#define FLIGHT_PATH RUN_FOLDER "/" FLIGHT_FILE
#define CAPTURE_FOLDER RUN_FOLDER "/" CAPTURES_FOLDER "/1/"
#define NAME_AT(cause) (16 + 16 * (cause))
#define HEADER_BYTES NAME_AT(CAUSE_COUNT)
#define RECORD_BYTES (40 + 8 * CAUSE_COUNT)

static struct frame_record frames[FLIGHT_FRAMES_MAX];
static char problem[512];

static size_t read_flight(const char *path)
{
	struct text text = TEXT_ON(problem);

	return flight_read(path, frames, &text);
}

static void record_frames(uint64_t last)
{
	struct recording *recording = record_game("game");

	add_sample_frames(recording, 2, last, false);
	recording_destroy(recording);
}

static void overwrite_flight(off_t offset, const char *bytes)
{
	int file = open(FLIGHT_PATH, O_WRONLY);

	assert_int_equal(pwrite(file, bytes, strlen(bytes), offset), strlen(bytes));
	close(file);
}

TEST(the_flight_recorder_keeps_the_last_30_seconds)
{
	struct frame_record last = sample_frame(9000);

	record_frames(9000);
	assert_int_equal(read_flight(FLIGHT_PATH), 1500);
	for (size_t i = 0; i < 1500; i++)
		assert_int_equal(frames[i].frame, 7501 + i);
	assert_int_equal(frames[1499].t_ns, last.t_ns);
	assert_int_equal(frames[1499].length_ns, last.length_ns);
	assert_int_equal(frames[1499].gpu_ns, last.gpu_ns);
	assert_memory_equal(&frames[1499].parts, &last.parts, sizeof(last.parts));
	assert_false(frames[1499].slow);
	assert_int_equal(access(RUN_FOLDER "/" FRAMES_FILE, F_OK), -1);
}

TEST(a_fast_game_fills_the_ring_and_no_more)
{
	struct recording *recording = record_game("game");
	struct stat status;

	for (int64_t i = 2; i <= 20000; i++) {
		struct frame_record frame = { i, i * NS_PER_MS, NS_PER_MS, ABSENT, true, .cause = CAUSE_FILE };

		recording_add_frames(recording, &frame, 1, false);
	}
	recording_destroy(recording);
	assert_int_equal(read_flight(FLIGHT_PATH), FLIGHT_FRAMES_MAX);
	assert_int_equal(frames[0].frame, 20001 - FLIGHT_FRAMES_MAX);
	assert_true(frames[0].slow && frames[0].cause == CAUSE_FILE && frames[0].gpu_ns == ABSENT);
	assert_int_equal(stat(FLIGHT_PATH, &status), 0);
	assert_int_equal(status.st_size, HEADER_BYTES + FLIGHT_FRAMES_MAX * RECORD_BYTES);
}

TEST(torn_and_cut_records_are_passed_over)
{
	record_frames(11);
	overwrite_flight(HEADER_BYTES + RECORD_BYTES + 40, "torn");
	assert_int_equal(truncate(FLIGHT_PATH, HEADER_BYTES + 10 * RECORD_BYTES - 1), 0);
	assert_int_equal(read_flight(FLIGHT_PATH), 8);
	assert_int_equal(frames[1].frame, 4);
	assert_int_equal(frames[7].frame, 10);
}

TEST(senseless_records_are_passed_over)
{
	struct recording *recording = record_game("game");
	struct frame_record written[8];

	for (size_t i = 0; i < COUNT_OF(written); i++)
		written[i] = sample_frame(2 + i);
	written[1].length_ns = -5;
	written[2].t_ns = INT64_MAX;
	written[3].parts.ns[CAUSE_CPU] = INT64_MIN;
	written[4].slow = true;
	written[4].cause = CAUSE_COUNT;
	written[5].t_ns = 10 * NS_PER_S;
	written[6] = written[7];
	recording_add_frames(recording, written, COUNT_OF(written), false);
	recording_destroy(recording);
	assert_int_equal(read_flight(FLIGHT_PATH), 2);
	assert_true(frames[0].frame == 2 && frames[1].frame == 9);
}

TEST(the_files_own_names_decide_its_causes)
{
	struct recording *recording = record_game("game");
	struct frame_record written[] = {
		{ 2, 10, 10, ABSENT, true, .cause = CAUSE_CPU, .parts.ns = { [CAUSE_CPU] = 7, [CAUSE_GPU] = 3 } },
		{ 3, 20, 10, ABSENT, true, .cause = CAUSE_FILE, .parts.ns = { [CAUSE_FILE] = 6, [CAUSE_UNATTRIBUTED] = 4 } },
	};

	recording_add_frames(recording, written, COUNT_OF(written), false);
	recording_destroy(recording);
	overwrite_flight(NAME_AT(CAUSE_CPU), "gpu");
	overwrite_flight(NAME_AT(CAUSE_GPU), "cpu");
	overwrite_flight(NAME_AT(CAUSE_FILE), "sixteen_letters_");
	take_problems();
	assert_int_equal(read_flight(FLIGHT_PATH), 2);
	assert_true(frames[0].cause == CAUSE_GPU && frames[0].parts.ns[CAUSE_GPU] == 7 &&
	            frames[0].parts.ns[CAUSE_CPU] == 3);
	assert_true(frames[1].slow && frames[1].cause == CAUSE_UNATTRIBUTED &&
	            frames[1].parts.ns[CAUSE_UNATTRIBUTED] == 10);
	assert_int_equal(take_problems(), 1);
	assert_non_null(strstr(last_problem, "\"sixteen_letters_\""));
}

static void assert_refused(const char *path, const char *reason)
{
	assert_int_equal(read_flight(path), 0);
	assert_non_null(strstr(problem, reason));
}

TEST(what_is_no_flight_recorder_gets_its_reason)
{
	record_frames(1);
	assert_refused(FLIGHT_PATH, "holds no frames");
	overwrite_flight(14, "\1");
	assert_refused(FLIGHT_PATH, "damaged header");
	overwrite_flight(12, "\1");
	assert_refused(FLIGHT_PATH, "damaged header");
	overwrite_flight(8, "\3");
	assert_refused(FLIGHT_PATH, "newer Culprit");
	assert_refused(RUN_FOLDER "/" EVENTS_FILE, "is no flight recorder");
	assert_int_equal(mkfifo("pipe", 0600), 0);
	assert_refused("pipe", "not a regular file");
	assert_refused("missing", "No such file");
}

static const char *after_line(const char *text)
{
	return strchr(text, '\n') + 1;
}

TEST(frames_csv_has_the_layout_that_other_tools_read)
{
	static const char first_line[] = "os,cpu,gpu,ram,kernel,driver,cpuscheduler\n";
	struct recording *recording = record_game("game");
	struct frame_record slow = { 5, 160 * NS_PER_MS, 100 * NS_PER_MS, ABSENT, true, .cause = CAUSE_FILE };

	sensors_set(&slow.sensors, SENSOR_CPU_LOAD, 0);
	sensors_set(&slow.sensors, SENSOR_GPU_TEMP, 71.2);
	sensors_set(&slow.sensors, SENSOR_GPU_POWER, 182.5);
	sensors_set(&slow.sensors, SENSOR_GPU_THROTTLE, THROTTLE_POWER | THROTTLE_HEAT);
	sensors_set(&slow.sensors, SENSOR_BATTERY, 76);
	add_sample_frames(recording, 2, 2, false);
	add_sample_frames(recording, 3, 3, true);
	add_sample_frames(recording, 4, 4, false);
	recording_add_frames(recording, &slow, 1, true);
	recording_destroy(recording);

	const char *csv = read_file(RUN_FOLDER "/" FRAMES_FILE);

	assert_memory_equal(csv, first_line, strlen(first_line));
	assert_string_equal(after_line(after_line(csv)),
	                    "fps,frametime,cpu_load,cpu_power,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_mem_clock,"
	                    "gpu_vram_used,gpu_power,ram_used,swap_used,process_rss,cpu_mhz,elapsed,frame,MsGPUBusy,cause,"
	                    "gpu_throttle,cpu_busiest,battery,battery_power\n"
	                    "50.000,20.0000,,,,,,,,,,,,,,40000000,3,7.2500,,,,,\n"
	                    "10.000,100.0000,0,,,,71,,,,182.5,,,,,160000000,5,,file,5,,76,\n");
}

static void assert_gpu_cell(const char *gpu, const char *expected)
{
	struct run_info run = sample_run("game");
	struct text name = TEXT_ON(run.gpu);
	char buffer[PATH_MAX], *cells[8];
	struct text path = TEXT_ON(buffer);

	text_add(&name, gpu);

	struct recording *recording = recording_create("out", NULL, &run);

	add_sample_frames(recording, 2, 2, true);
	text_format(&path, "%s/" FRAMES_FILE, recording_folder(recording));
	recording_destroy(recording);
	assert_int_equal(buffer[0], '/');

	const char *values = after_line(read_file(buffer));
	char *line = strndup(values, strcspn(values, "\n")), *rest = line;

	for (size_t i = 0; i < COUNT_OF(cells); i++)
		cells[i] = strsep(&rest, ",");
	assert_string_equal(cells[2], expected);
	assert_true(strtoull(cells[3], NULL, 10) > 0);
	assert_string_equal(cells[5], run.driver);
	assert_null(cells[7]);
	free(line);
}

TEST(names_stay_text_in_frames_csv)
{
	assert_gpu_cell("llvmpipe (LLVM 15, 256 bits)", "llvmpipe (LLVM 15 256 bits)");
	assert_gpu_cell("\"a\";b\r\n\xFF", "'a' b\uFFFD\uFFFD\uFFFD");
	assert_gpu_cell("=1+2", "'=1+2");
	assert_gpu_cell(", @SUM(A1)", "'@SUM(A1)");
	assert_gpu_cell("+1", "'+1");
	assert_gpu_cell("-1", "'-1");
	assert_gpu_cell("fps", "'fps");
	assert_gpu_cell("", "");
}

TEST(the_hosts_system_is_named_and_not_the_containers)
{
	static const char *const folders[] = { "etc", "proc", "run", "run/host" };
	struct machine machine;

	for (size_t i = 0; i < COUNT_OF(folders); i++)
		assert_int_equal(mkdir(folders[i], 0700), 0);
	write_file("proc/cpuinfo", "model\t\t: 33\nmodel name\t: Ryzen 5 5600\n");
	write_file("etc/os-release", "PRETTY_NAME=Runtime\n");
	machine_describe(&machine, ".");
	assert_string_equal(machine.os, "Runtime");
	assert_string_equal(machine.cpu, "Ryzen 5 5600");
	assert_string_equal(machine.governor, "");
	write_file("run/host/os-release", "NAME=Host\nPRETTY_NAME=\"The \\\"Host\\\" 12\"\n");
	machine_describe(&machine, ".");
	assert_string_equal(machine.os, "The \"Host\" 12");
}

TEST(a_capture_holds_the_last_frames_and_their_setting)
{
	struct recording *recording = record_game("game");
	struct frame_breakdown breakdown = sample_breakdown();
	struct span_log spans = { breakdown.spans, 1, &(struct thread_name){ 4243, "render" }, 1 };

	add_sample_frames(recording, 2, 2000, false);
	assert_int_equal(recording_add_capture(recording, 40 * NS_PER_S, &spans, "mode = fps\n"), 1);
	add_sample_frames(recording, 2001, 2100, false);
	assert_int_equal(recording_add_capture(recording, 42 * NS_PER_S, NULL, ""), 2);
	recording_destroy(recording);
	assert_int_equal(take_problems(), 0);

	assert_int_equal(read_flight(CAPTURE_FOLDER FLIGHT_FILE), 1500);
	assert_int_equal(frames[1499].frame, 2000);
	assert_non_null(strstr(read_file(CAPTURE_FOLDER FRAMES_FILE), "\n50.000,20.0000,,,,,,,,,,,,,,10000000000,501,"));
	assert_string_equal(read_file(CAPTURE_FOLDER OPTIONS_FILE), "mode = fps\n");
	assert_non_null(strstr(read_file(CAPTURE_FOLDER SYSTEM_FILE), "\nGPU: Radeon RX 6600\n"));
	assert_string_equal(
		read_file(CAPTURE_FOLDER SPANS_FILE),
		"{\"type\":\"thread\",\"tid\":4243,\"name\":\"render\"}\n"
		"{\"type\":\"span\",\"kind\":\"zone\",\"name\":\"draw\",\"tid\":4243,\"t\":12.265000,\"ms\":70.000}\n");
	assert_non_null(strstr(read_file(RUN_FOLDER "/" EVENTS_FILE),
	                       "{\"type\":\"capture\",\"t\":40.000000,\"folder\":\"captures/1\"}\n"));
}

TEST(a_capture_is_not_written_through_a_link)
{
	struct recording *recording = record_game("game");

	assert_int_equal(mkdir("elsewhere", 0700), 0);
	assert_int_equal(symlink("../../../elsewhere", RUN_FOLDER "/" CAPTURES_FOLDER), 0);
	assert_int_equal(recording_add_capture(recording, 0, NULL, ""), 0);
	recording_destroy(recording);
	assert_int_equal(take_problems(), 1);
	assert_int_equal(rmdir("elsewhere"), 0);
}

TEST(a_captures_image_is_a_png_of_its_size)
{
	static const char header[] = "\x89PNG\r\n\x1A\n\0\0\0\x0DIHDR\0\0\0\3\0\0\0\2\x08\2";
	const uint8_t rgb[3 * 2 * 3] = { 255 };
	struct recording *recording = record_game("game");
	int number = recording_add_capture(recording, 0, NULL, "");

	recording_add_capture_image(recording, number, 60000, 60000, rgb);
	assert_int_equal(take_problems(), 1);
	recording_add_capture_image(recording, number, 3, 2, rgb);
	assert_int_equal(take_problems(), 0);
	recording_destroy(recording);
	assert_memory_equal(read_file(CAPTURE_FOLDER IMAGE_FILE), header, sizeof(header) - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FIXTURE_TEST(the_flight_recorder_keeps_the_last_30_seconds),
		FIXTURE_TEST(a_fast_game_fills_the_ring_and_no_more),
		FIXTURE_TEST(torn_and_cut_records_are_passed_over),
		FIXTURE_TEST(senseless_records_are_passed_over),
		FIXTURE_TEST(the_files_own_names_decide_its_causes),
		FIXTURE_TEST(what_is_no_flight_recorder_gets_its_reason),
		FIXTURE_TEST(frames_csv_has_the_layout_that_other_tools_read),
		FIXTURE_TEST(names_stay_text_in_frames_csv),
		FIXTURE_TEST(the_hosts_system_is_named_and_not_the_containers),
		FIXTURE_TEST(a_capture_holds_the_last_frames_and_their_setting),
		FIXTURE_TEST(a_capture_is_not_written_through_a_link),
		FIXTURE_TEST(a_captures_image_is_a_png_of_its_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
