/* Stands in for a game under the layer: records a made-up minute, with no Vulkan.
 * Usage: recorder OUTPUT_DIR GAME ENDING, where ENDING is exit, kill (itself), wait (for a signal) or early;
 * or, with single frames too, crash or record; or, with zones and counters, zones or zones-killed. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording/format.h"
#include "tests/unit/recording/examples.h"
#include "tests/unit/recording/gpu_samples.h"

static void add_stutter(struct recording *recording, struct summary *summary, struct slow_frame *slow, int64_t t_ms)
{
	slow->t_ns = t_ms * NS_PER_MS;
	slow->frame = t_ms / 20;
	recording_add_slow(recording, slow, NULL);
	if (slow->cause == CAUSE_STOPPED)
		return;
	summary->causes[slow->cause].count++;
	summary->causes[slow->cause].lost_ns += slow->length_ns - slow->usual_ns;
}

/* Records twelve compile stutters that grow rarer, a save stutter every 5 s, and one stop of the process. */
static void add_stutters(struct recording *recording, struct summary *summary)
{
	static const int64_t compiles_ms[] = { 300, 800, 1900, 2200, 3100, 4400, 5900, 6300, 8200, 9100, 12345, 17000 };
	struct slow_frame compile = sample_slow();
	struct slow_frame save = { .length_ns = 40 * NS_PER_MS, .usual_ns = 20 * NS_PER_MS, .gpu_ns = ABSENT };
	struct slow_frame stop = { .length_ns = 3 * NS_PER_S, .gpu_ns = ABSENT, .cause = CAUSE_STOPPED };

	save.cause = CAUSE_FILE;
	memset(summary->causes, 0, sizeof(summary->causes));
	for (size_t i = 0; i < COUNT_OF(compiles_ms); i++)
		add_stutter(recording, summary, &compile, compiles_ms[i]);
	for (int64_t t_ms = 5000; t_ms <= 55000; t_ms += 5000)
		add_stutter(recording, summary, &save, t_ms);
	add_stutter(recording, summary, &stop, 59000);
}

/* Records 60 s of 20 ms frames that include the saves, and a capture at 40 s. If asked, writes frames.csv for the first
 * 10 s. */
static void add_frames(struct recording *recording, bool to_csv)
{
	for (int64_t t_ms = 20; t_ms <= 60000; t_ms += 20) {
		bool is_save = t_ms % 5000 == 0 && t_ms < 60000;
		struct frame_record frame = {
			.frame = t_ms / 20 + 1, .t_ns = t_ms * NS_PER_MS, .gpu_ns = ABSENT, .slow = is_save, .cause = CAUSE_FILE
		};

		frame.length_ns = frame.parts.ns[CAUSE_CPU] = (is_save ? 40 : 20) * NS_PER_MS;
		recording_add_frames(recording, &frame, 1, to_csv && t_ms <= 10000);
		if (t_ms == 40000)
			recording_add_capture(recording, frame.t_ns, NULL, "");
	}
}

/* The zone `blur`, inside `shadows`, stalls a frame at 50 s. Both zones begin and end at the same times. */
static void add_zones(struct recording *recording, struct summary *summary, bool is_last)
{
	struct zone_table *gpu = sample_gpu_zones(), *cpu = sample_cpu_zones();
	struct slow_frame stall = { .frame = 2502,
		                        .t_ns = 50020 * NS_PER_MS,
		                        .length_ns = 60 * NS_PER_MS,
		                        .usual_ns = 20 * NS_PER_MS,
		                        .gpu_ns = 50 * NS_PER_MS,
		                        .cause = CAUSE_GPU,
		                        .gpu = sample_totals() };
	struct frame_breakdown breakdown = sample_breakdown();
	struct window window = sample_window();

	breakdown.spans[0] = (struct span){ 49970 * NS_PER_MS, 50 * NS_PER_MS, 1, SPAN_BATCH, "batch" };
	breakdown.spans[1] = (struct span){ 49971000400, 44000200, 1, SPAN_GPU_ZONE, "Shadows" };
	breakdown.spans[2] = (struct span){ 49971000450, 44000100, 1, SPAN_GPU_ZONE, "blur" };
	breakdown.zones[0] = (struct frame_zone){ "scene", 0, 1, 47 * NS_PER_MS, NS_PER_MS, 6 * NS_PER_MS };
	breakdown.zones[1] = (struct frame_zone){ "Shadows", 1, 1, 44 * NS_PER_MS, 3 * NS_PER_MS, 4 * NS_PER_MS };
	breakdown.zones[2] = (struct frame_zone){ "blur", 2, 1, 41 * NS_PER_MS, 41 * NS_PER_MS, NS_PER_MS };
	breakdown.zone_count = 3;
	recording_add_slow(recording, &stall, &breakdown);
	summary->causes[CAUSE_GPU] = (struct cause_loss){ .count = 1, .lost_ns = 40 * NS_PER_MS };
	summary->gpu = window.gpu = sample_totals();
	recording_add_window(recording, &window);
	recording_set_zones(recording, summary->t_ns, gpu, cpu, is_last);
	add_frames(recording, false);
	free(gpu);
	free(cpu);
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;

	struct run_info run = sample_run(argv[2]);
	struct summary summary = sample_summary(REASON_RECOVERED, 3000);

	run.started = time(NULL);

	struct recording *recording = recording_create(argv[1], getenv(RECORDING_NOTIFY_VARIABLE), &run);

	recording_add_message(recording, 0, "the font is missing");
	add_stutters(recording, &summary);
	if (strcmp(argv[3], "early") == 0)
		_exit(0);
	if (strstr(argv[3], "zones"))
		add_zones(recording, &summary, strcmp(argv[3], "zones") == 0);
	recording_add_summary(recording, &summary);
	if (strcmp(argv[3], "crash") == 0 || strcmp(argv[3], "record") == 0)
		add_frames(recording, strcmp(argv[3], "record") == 0);
	if (strcmp(argv[3], "crash") == 0) {
		recording_add_crash(recording, 60 * NS_PER_S, SIGSEGV, 1, "libgame.so", 0x1f40);
		_exit(0);
	}
	if (strstr(argv[3], "kill"))
		raise(SIGKILL);
	if (strcmp(argv[3], "wait") == 0) {
		puts("ready");
		fflush(stdout);
		sleep(20);
	}
	summary.reason = REASON_EXIT;
	recording_add_summary(recording, &summary);
	recording_destroy(recording);
	return 0;
}
