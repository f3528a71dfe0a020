/* plant_samples FOLDER BINARY [counted]: writes a samples.bin from lines of `COUNT KIND ADDRESS...` on stdin. KIND is
 * ordinary, slow or wait, and the addresses go from the outermost in. Line N is frame N, and begins at N seconds. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/units.h"
#include "recording/samples.h"

static void plant(struct samples_writer *writer, struct stack_table *stacks, char *line, uint64_t frame)
{
	char *rest;
	long count = strtol(strtok_r(line, " \n", &rest), NULL, 10);
	const char *kind = strtok_r(NULL, " \n", &rest);
	struct placed_sample sample = { .t_ns = (int64_t)frame * NS_PER_S,
		                            .length_ns = NS_PER_MS,
		                            .frame = frame,
		                            .tid = 1,
		                            .doing = strcmp(kind, "wait") == 0 ? CAUSE_LOCK : CAUSE_CPU,
		                            .in_slow_frame = strcmp(kind, "slow") == 0,
		                            .events = { 1000, 500 * frame, 100, 10 * frame, 200, 2 * frame } };

	for (const char *word; (word = strtok_r(NULL, " \n", &rest));) {
		uint32_t node = ++stacks->last_node;

		stacks->nodes[node] = (struct stack_node){ sample.stack, 1, .address = strtoull(word, NULL, 16) };
		sample.stack = node;
	}
	samples_write_stacks(writer, stacks);
	samples_write_frames(
		writer, &(struct sampled_frames){ frame, 1, sample.t_ns, sample.t_ns + NS_PER_S, sample.in_slow_frame });
	for (; count > 0; count--, sample.t_ns += NS_PER_MS)
		samples_write_sample(writer, &sample);
}

int main(int argc, char **argv)
{
	static struct stack_node nodes[1024];
	struct stat binary;

	if (argc < 3 || stat(argv[2], &binary) != 0)
		return EXIT_FAILURE;

	struct code_module modules[2] = { [1] = { .path = argv[2],
		                                      .file_bytes = binary.st_size,
		                                      .modified_ns =
		                                          binary.st_mtim.tv_sec * NS_PER_S + binary.st_mtim.tv_nsec } };
	struct stack_table stacks = { .nodes = nodes, .modules = modules, .last_module = 1 };
	struct sampling counted = { .period_ns = NS_PER_MS, .cpu_events = (1U << CPU_EVENT_COUNT) - 1 };
	struct sampling uncounted = { .period_ns = NS_PER_MS, .no_events_because = "this processor has no counters" };
	struct samples_writer *writer = samples_writer_create(open(argv[1], O_RDONLY | O_DIRECTORY));
	char line[256];

	samples_write_sampling(writer, argc > 3 ? &counted : &uncounted);
	for (uint64_t frame = 1; fgets(line, sizeof(line), stdin); frame++)
		plant(writer, &stacks, line, frame);
	samples_writer_destroy(writer);
	return EXIT_SUCCESS;
}
