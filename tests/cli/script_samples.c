/* script_samples FOLDER: writes a samples.bin from the lines on stdin. Times are in ms.
 *
 *   sampling PERIOD EVENT_BITS
 *   module BYTES MODIFIED_S BUILD_ID|- PATH
 *   node CALLER MODULE ADDRESS
 *   thread TID NAME
 *   zone PARENT NAME
 *   frames FIRST COUNT START END IS_SLOW
 *   cpu|lock T LENGTH FRAME IS_SLOW TID STACK [ZONE HOLDER HOLDER_STACK EVENT...] */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "recording/samples.h"

#define ENTRIES_MAX 64

static struct stack_node nodes[ENTRIES_MAX];
static struct code_module modules[ENTRIES_MAX];
static struct stack_table stacks = { .nodes = nodes, .modules = modules };

/* Returns 0 at the end of the line. */
static int64_t next_number(char **rest)
{
	int64_t number = strtoll(*rest, rest, 10);

	*rest += **rest == ' ';
	return number;
}

static void add_module(char *rest)
{
	struct code_module *module = &modules[++stacks.last_module];

	module->file_bytes = next_number(&rest);
	module->modified_ns = next_number(&rest) * NS_PER_S;
	for (const char *id = strsep(&rest, " "); id[0] && id[1]; id += 2)
		module->build_id[module->build_id_bytes++] = strtoul((char[]){ id[0], id[1], '\0' }, NULL, 16);
	module->path = rest;
}

static void add_node(char *rest)
{
	struct stack_node *node = &nodes[++stacks.last_node];

	node->caller = next_number(&rest);
	node->module = next_number(&rest);
	node->address = next_number(&rest);
}

static void write_frames(struct samples_writer *writer, char *rest)
{
	struct sampled_frames frames = { .first = next_number(&rest) };

	frames.count = next_number(&rest);
	frames.start_t_ns = next_number(&rest) * NS_PER_MS;
	frames.end_t_ns = next_number(&rest) * NS_PER_MS;
	frames.is_slow = next_number(&rest);
	samples_write_frames(writer, &frames);
}

static void write_sample(struct samples_writer *writer, enum cause doing, char *rest)
{
	struct placed_sample sample = { .doing = doing, .t_ns = next_number(&rest) * NS_PER_MS };

	sample.length_ns = next_number(&rest) * NS_PER_MS;
	sample.frame = next_number(&rest);
	sample.in_slow_frame = next_number(&rest);
	sample.tid = (int32_t)next_number(&rest);
	sample.stack = next_number(&rest);
	sample.zone = next_number(&rest);
	sample.holder = (int32_t)next_number(&rest);
	sample.holder_stack = next_number(&rest);
	for (int event = 0; event < CPU_EVENT_COUNT; event++)
		sample.events[event] = next_number(&rest);
	samples_write_sample(writer, &sample);
}

static bool follow(struct samples_writer *writer, const char *word, char *rest)
{
	enum cause doing;

	if (strcmp(word, "sampling") == 0) {
		struct sampling sampling = { .period_ns = next_number(&rest) * NS_PER_MS };

		sampling.cpu_events = next_number(&rest);
		TEXT_COPY_PLAIN(sampling.no_events_because, sampling.cpu_events ? "" : "the script counts none");
		samples_write_sampling(writer, &sampling);
	} else if (strcmp(word, "module") == 0 && stacks.last_module + 1 < ENTRIES_MAX) {
		add_module(rest);
	} else if (strcmp(word, "node") == 0 && stacks.last_node + 1 < ENTRIES_MAX) {
		add_node(rest);
	} else if (strcmp(word, "thread") == 0) {
		struct thread_name thread = { .tid = (int32_t)next_number(&rest) };

		TEXT_COPY_PLAIN(thread.name, rest);
		samples_write_thread(writer, &thread);
	} else if (strcmp(word, "zone") == 0) {
		struct sampled_zone zone = { .parent = next_number(&rest) };

		TEXT_COPY_PLAIN(zone.name, rest);
		samples_write_zone(writer, &zone);
	} else if (strcmp(word, "frames") == 0) {
		write_frames(writer, rest);
	} else if (cause_from_name(word, &doing)) {
		write_sample(writer, doing, rest);
	} else {
		return false;
	}
	samples_write_stacks(writer, &stacks);
	return true;
}

int main(int argc, char **argv)
{
	struct samples_writer *writer = argc == 2 ? samples_writer_create(open(argv[1], O_RDONLY | O_DIRECTORY)) : NULL;
	bool is_good = writer != NULL;

	for (char line[BUFSIZ]; is_good && fgets(line, sizeof(line), stdin);) {
		char *rest = line;

		line[strcspn(line, "\n")] = '\0';

		const char *word = strsep(&rest, " ");

		is_good = rest && follow(writer, word, rest);
	}
	samples_writer_destroy(writer);
	return is_good ? EXIT_SUCCESS : EXIT_FAILURE;
}
