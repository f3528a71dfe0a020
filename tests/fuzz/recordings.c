/* Fuzzes a recording's files and other tools' logs, through to every report. An input replaces a part of the small
 * recording in run/. base.csv is there to compare with. */
#include <jansson.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "cli/commands/command.h"
#include "recording/import/series.h"
#include "recording/import/series_load.h"
#include "tests/fuzz/fuzz.h"

#define FLIGHT_HEADER_BYTES (16 + sizeof(cause_names))
#define FLIGHT_RECORD_BYTES (40 + 8 * CAUSE_COUNT)

static void check_json(struct input text)
{
	json_t *read = json_loadb(text.bytes, text.size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);

	CHECK(read || text.size == 0);
	json_decref(read);
}

/* Returns an empty input if the command made no such file. The result is valid until the next call. */
static struct input take_file(const char *path)
{
	static char *bytes;
	static size_t capacity;
	FILE *file = fopen(path, "re");
	ssize_t size = file ? getdelim(&bytes, &capacity, '\0', file) : 0;

	if (file) {
		CHECK(getc(file) == EOF);
		fclose(file);
		unlink(path);
	}
	if (size <= 0)
		return (struct input){ "", 0 };
	return (struct input){ bytes, size };
}

/* The page's data must hold no <, so that no text from the run can end the element that holds the data. */
static void check_page(void)
{
	static const char opening[] = "id=\"data\">", closing[] = "</script>\n<script type=\"module\">";
	struct input page = take_file("page.html");
	char *data = strstr(page.bytes, opening);

	CHECK(data || page.size == 0);
	if (!data)
		return;
	data += strlen(opening);

	size_t size = strcspn(data, "<");

	CHECK(strncmp(data + size, closing, strlen(closing)) == 0);
	check_json((struct input){ data, size });
}

static struct input run_on(const struct command *command, const char *run, const char *options)
{
	char arguments[128];

	snprintf(arguments, sizeof(arguments), "%s %s", options, run);
	return run_command(command, arguments);
}

static void report_every_way(const char *run)
{
	run_on(&command_report, run, "--all-zones");

	struct input json = run_on(&command_report, run, "--json --trace trace.json --html page.html --no-code");

	check_json(json);
	CHECK(json.size == 0 || (access("trace.json", F_OK) == 0 && access("page.html", F_OK) == 0));
	check_json(take_file("trace.json"));
	check_page();
}

static void compare(const char *run)
{
	run_on(&command_compare, run, "--html page.html --fail-over 5 base.csv");
	check_page();
}

static void report_frames(const char *run)
{
	report_every_way(run);
	run_on(&command_report, run, "--from 0.1 --to 0.5");
	compare(run);
}

void fuzz_events(struct input input)
{
	put_file("run/events.jsonl", next_piece(&input));
	put_file("run/recovered.json", next_piece(&input));
	put_file("run/zones.json", next_piece(&input));
	put_file("run/captures/1/spans.jsonl", input);
	report_frames("run");
	run_command(&command_report, "--frame 12 run");
	run_command(&command_report, "--zone * run");
	run_command(&command_report, "--segment * run");
	run_command(&command_list, "run");
}

/* Without a valid checksum, the fuzzer would reach only the code for damaged records. */
static void mend_checksum(char *record)
{
	uint32_t hash = hash_bytes(record, FLIGHT_RECORD_BYTES - sizeof(hash));

	memcpy(record + FLIGHT_RECORD_BYTES - sizeof(hash), &hash, sizeof(hash));
}

static bool loads_soundly(const char *path)
{
	char buffer[1024];
	struct text problem = TEXT_ON(buffer);
	struct series series;
	bool loaded = series_load(&series, path, &problem);

	CHECK(loaded ? series.count > 0 : problem.length > 0);
	check_plain(buffer);
	check_plain(series.caveat);
	for (size_t i = 0; i < series.count; i++)
		CHECK(series.frames[i].ms > 0 && series.frames[i].t_s >= (i ? series.frames[i - 1].t_s : 0));
	series_finish(&series);
	return loaded;
}

void fuzz_flight(struct input input)
{
	for (size_t at = FLIGHT_HEADER_BYTES; at + FLIGHT_RECORD_BYTES <= input.size; at += FLIGHT_RECORD_BYTES)
		mend_checksum(input.bytes + at);
	put_file("run/flight.bin", input);
	if (loads_soundly("run/flight.bin"))
		report_frames("run");
}

void fuzz_frame_log(struct input input)
{
	put_file("log.csv", input);
	if (loads_soundly("log.csv"))
		report_frames("log.csv");
}

void fuzz_samples(struct input input)
{
	put_file("run/samples.bin", input);
	report_every_way("run");
	run_command(&command_report, "--functions --inlined --slow --thread * run");
	run_command(&command_report, "--function walk --zone * --from 0.1 run");
	run_command(&command_report, "--folded stacks.txt run");

	struct input folded = take_file("stacks.txt");

	check_lines(folded.bytes, folded.size);
}

/* The library that the samples lie in, with its debug information. */
void fuzz_module(struct input input)
{
	put_file("library.so", input);
	unsetenv("PATH"); /* So that no llvm-mca is found. */

	/* The first input that has any bytes is the seed, and it must be annotated. Otherwise the target would be testing
	 * nothing. */
	static bool has_begun;
	bool is_annotated = run_command(&command_annotate, "--callees walk run").size > 0;

	CHECK(is_annotated || has_begun || input.size == 0);
	has_begun |= input.size > 0;
	run_command(&command_report, "--html page.html run");
	check_page();
}
