/* What `culprit annotate` reads besides the binary: a source file, and the answers of llvm-mca. */
#include <stdlib.h>
#include <string.h>

#include "cli/annotate/source_file.h"
#include "cli/annotate/timings.h"
#include "tests/fuzz/fuzz.h"

#define INSTRUCTIONS 2

void fuzz_source(struct input input)
{
	const char *path = next_piece(&input).bytes, *map = next_piece(&input).bytes;
	struct source_file source;

	put_file("src/game.c", input);
	source_file_load(&source, path, &map, strchr(map, '=') != NULL);
	for (uint32_t line = 1; line <= source.line_count; line++) {
		char buffer[SOURCE_LINE_BYTES];
		struct text text = TEXT_ON(buffer);

		CHECK(source_file_add_line(&source, line, &text) && !text.cut);
		check_plain(buffer);
	}
	source_file_finish(&source);
}

void fuzz_timings(struct input input)
{
	static const struct instruction instructions[INSTRUCTIONS] = { { .is_decoded = true }, { .is_decoded = true } };
	struct timing timings[INSTRUCTIONS] = { 0 };
	char buffer[256];
	struct text why = TEXT_ON(buffer);

	put_text("bin/llvm-mca", "#!/bin/sh\ncommand -p cat errors >&2\ncommand -p cat answers\n");
	put_file("answers", next_piece(&input));
	put_file("errors", input);
	setenv("PATH", "bin", 1);
	CHECK(timings_find(&(struct timings_request){ instructions, INSTRUCTIONS, true, NULL }, timings, &why) || *buffer);
	check_plain(buffer);
	for (size_t i = 0; i < INSTRUCTIONS; i++) {
		check_plain(timings[i].ports);
		CHECK(timings[i].latency_cycles >= 0 && timings[i].throughput_cycles >= 0);
	}
}
