/* Each instruction is given to llvm-mca as a region of its own, named by its index, so that an unparsable instruction
 * does not shift the others. These are the lines that are read from llvm-mca's output for a region:
 *
 *   [7] Code Region - 12
 *   [1]    [2]    [3]    [4]    [5]    [6]    Instructions:
 *    1      3     1.00                        imulq %rax, %rbx
 *   [0]   - SKLDivider
 *   [1]   - SKLPort0
 *   [2]   - SKLPort1
 *   Resource pressure per iteration:
 *   [0]    [1]    [2]
 *    -      -     1.00
 */
#include "cli/annotate/timings.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "llvm-mca"
#define DIGITS "0123456789"
#define RESOURCES_MAX 96
#define LINES_PER_INSTRUCTION 3
/* llvm-mca stops at the first instruction that the processor lacks, and is run again for the remaining ones. */
#define RUNS_MAX 24

enum stream {
	INPUT,
	OUTPUT,
	ERRORS,
	STREAM_COUNT,
};

struct resources {
	char names[RESOURCES_MAX][32];
	size_t count;
};

/* Searches PATH. "llvm-mca" is preferred, and then the "llvm-mca-N" with the highest version. */
static bool find_program(char program[PATH_MAX])
{
	const char *folders = getenv("PATH");
	long best = 0;

	for (const char *folder = folders ? folders : ""; *folder; folder += strspn(folder, ":")) {
		char buffer[PATH_MAX];
		int length = strcspn(folder, ":");
		glob_t found;

		TEXT_PRINT(buffer, "%.*s/" PROGRAM "*", length, folder);
		folder += length;
		if (glob(buffer, 0, NULL, &found) != 0)
			continue;
		for (size_t i = 0; i < found.gl_pathc; i++) {
			const char *suffix = basename(found.gl_pathv[i]) + strlen(PROGRAM);
			long version = !*suffix ? LONG_MAX : *suffix == '-' ? strtol(suffix + 1, NULL, 10) : 0;

			if (version > best && access(found.gl_pathv[i], X_OK) == 0) {
				text_print(program, PATH_MAX, "%s", found.gl_pathv[i]);
				best = version;
			}
		}
		globfree(&found);
	}
	return best > 0;
}

/* Every instruction takes the same number of lines, so that an error's line tells which it was. */
static void write_input(FILE *input, const struct timings_request *request, const bool *is_done)
{
	for (size_t i = 0; i < request->count; i++) {
		if (is_done[i])
			fputs("\n\n\n", input);
		else
			fprintf(input, "# LLVM-MCA-BEGIN %zu\n%s\n# LLVM-MCA-END\n", i, request->instructions[i].text);
	}
}

/* Returns an errno if the program cannot start, or 0 once it has exited with any status. */
static int run_program(char *program, const struct timings_request *request, FILE *streams[STREAM_COUNT])
{
	char cpu[128], triple[32], tables[] = "-instruction-tables";
	char *arguments[] = { program, triple, cpu, tables, NULL };
	posix_spawn_file_actions_t actions;
	pid_t child;

	TEXT_PRINT(cpu, "-mcpu=%s", request->cpu ? request->cpu : "native");
	TEXT_PRINT(triple, "-mtriple=%s-linux-gnu", request->is_64_bit ? "x86_64" : "i686");
	rewind(streams[INPUT]);
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < STREAM_COUNT; i++)
		posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);

	int error = posix_spawn(&child, program, &actions, NULL, arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	if (error == 0)
		waitpid(child, NULL, 0);
	rewind(streams[OUTPUT]);
	rewind(streams[ERRORS]);
	return error;
}

/* Returns the length of the resources' common prefix, such as "SKL" in "SKLPort0" and "SKLDivider". */
static size_t model_prefix_length(const struct resources *resources)
{
	size_t length = resources->count > 1 ? strlen(resources->names[0]) : 0;

	for (size_t i = 1; i < resources->count; i++)
		while (strncmp(resources->names[0], resources->names[i], length) != 0)
			length--;

	const char *port = strstr(resources->names[0], "Port");

	return port ? MIN(length, (size_t)(port - resources->names[0])) : length;
}

static void read_ports(char *line, const struct resources *resources, struct timing *timing)
{
	struct text ports = TEXT_ON(timing->ports);
	size_t prefix = model_prefix_length(resources), i = 0;
	const char *previous = "";

	for (char *rest, *use = strtok_r(line, " \n", &rest); use && i < resources->count;
	     use = strtok_r(NULL, " \n", &rest)) {
		const char *name = resources->names[i++] + prefix;
		int stem = strcspn(name, DIGITS);

		if (strcmp(use, "-") == 0 || strcmp(name, previous) == 0)
			continue;
		if (name[stem] && (int)strcspn(previous, DIGITS) == stem && strncmp(name, previous, stem) == 0)
			text_format(&ports, ",%s", name + stem);
		else if (text_starts_with(name, "Port"))
			text_format(&ports, "%sp%s", ports.length ? " " : "", name + strlen("Port"));
		else
			text_format(&ports, "%s%s", ports.length ? " " : "", name);
		previous = name;
	}
}

/* A prefix such as `lock` may have a row of its own, and then the instruction's comes last. */
static void read_row(const char *line, struct timing *timing)
{
	double figures[3];

	for (size_t i = 0; i < COUNT_OF(figures); i++) {
		char *end;

		figures[i] = strtod(line, &end);
		if (end == line || !(figures[i] >= 0 && figures[i] < INT_MAX))
			return;
		line = end;
	}
	*timing = (struct timing){ .is_known = true, .latency_cycles = figures[1], .throughput_cycles = figures[2] };
}

static void read_output(FILE *output, size_t count, struct timing *timings)
{
	static const char region_mark[] = "] Code Region - ";
	struct resources resources = { 0 };
	struct timing *timing = NULL;
	bool in_pressures = false;
	char line[2048];

	while (fgets(line, sizeof(line), output)) {
		const char *region = strstr(line, region_mark), *dash = strstr(line, " - ");

		if (region) {
			size_t index = strtoul(region + strlen(region_mark), NULL, 10);

			timing = index < count ? &timings[index] : NULL;
			resources.count = 0;
			in_pressures = false;
		} else if (line[0] == '[' && dash && resources.count < RESOURCES_MAX) {
			line[strcspn(line, "\n")] = '\0';
			TEXT_COPY_PLAIN(resources.names[resources.count], dash + strlen(" - "));
			resources.count++;
		} else if (strstr(line, "Resource pressure per iteration")) {
			in_pressures = true;
		} else if (timing && line[0] != '[' && in_pressures) {
			read_ports(line, &resources, timing);
			timing = NULL;
		} else if (timing && line[0] != '[') {
			read_row(line, timing);
		}
	}
}

/* Marks the instructions that llvm-mca answered or refused as done. Returns true if it should be run again. */
static bool read_errors(FILE *errors, size_t count, const struct timing *timings, bool *is_done, struct text *first)
{
	static const char place[] = "<stdin>:";
	bool refused = false, stopped = false;
	char line[512];

	while (fgets(line, sizeof(line), errors)) {
		line[strcspn(line, "\n")] = '\0';
		if (first->length == 0)
			text_add_plain(first, line);
		stopped |= strstr(line, "error: found an unsupported instruction") != NULL;
		if (text_starts_with(line, place) && strstr(line, "error:")) {
			size_t index = (strtoul(line + strlen(place), NULL, 10) - 1) / LINES_PER_INSTRUCTION;

			if (index < count)
				is_done[index] = refused = true;
		}
	}

	size_t open = 0;

	for (size_t i = 0; i < count; i++) {
		is_done[i] |= timings[i].is_known;
		if (!is_done[i] && stopped && !refused)
			is_done[i] = refused = true;
		open += !is_done[i];
	}
	return refused && open > 0;
}

static bool run_once(char *program, const struct timings_request *request, struct timing *timings, bool *is_done,
                     struct text *first_error)
{
	FILE *streams[STREAM_COUNT] = { tmpfile(), tmpfile(), tmpfile() };
	int error = streams[INPUT] && streams[OUTPUT] && streams[ERRORS] ? 0 : errno;
	bool again = false;

	if (error == 0) {
		write_input(streams[INPUT], request, is_done);
		error = run_program(program, request, streams);
	}
	if (error == 0) {
		read_output(streams[OUTPUT], request->count, timings);
		again = read_errors(streams[ERRORS], request->count, timings, is_done, first_error);
	} else {
		text_add(first_error, strerror(error));
	}
	for (int i = 0; i < STREAM_COUNT; i++)
		if (streams[i])
			fclose(streams[i]);
	return again;
}

bool timings_find(const struct timings_request *request, struct timing *timings, struct text *why)
{
	char program[PATH_MAX], buffer[200];
	struct text first_error = TEXT_ON(buffer);
	bool is_done[TIMINGS_MAX] = { false };

	if (!find_program(program)) {
		text_add(why, PROGRAM " is not installed");
		return false;
	}
	for (size_t i = 0; i < request->count; i++)
		is_done[i] = !request->instructions[i].is_decoded;
	for (int run = 0; run < RUNS_MAX; run++)
		if (!run_once(program, request, timings, is_done, &first_error))
			break;
	for (size_t i = 0; i < request->count; i++)
		if (timings[i].is_known)
			return true;
	text_format(why, PROGRAM " gave none%s%s", *buffer ? ": " : "", buffer);
	return false;
}
