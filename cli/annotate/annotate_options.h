/* How code is annotated, and the options for that which `annotate` and `report --html` share. */
#pragma once

#include "cli/commands/command.h"

#define SOURCE_MAPS_MAX 32

/* Zeroed, it gives Intel's syntax and runs no other program. */
struct annotation_options {
	bool att_syntax;
	const char *source_maps[SOURCE_MAPS_MAX]; /* Each is "OLD=NEW". */
	size_t source_map_count;
	bool with_timings; /* Asks llvm-mca. */
	const char *cpu;   /* NULL for this machine's. */
};

/* Clear of any letter, and of the selection's. */
enum annotation_option {
	ANNOTATE_CPU = 2000,
	ANNOTATE_SOURCE_MAP,
};

/* clang-format off */
#define ANNOTATION_OPTIONS \
	{ "cpu", required_argument, NULL, ANNOTATE_CPU }, \
	{ "source-map", required_argument, NULL, ANNOTATE_SOURCE_MAP }
/* clang-format on */

#define ANNOTATION_HELP \
	"  --cpu NAME       The processor that llvm-mca models, such as znver3\n" \
	"  --source-map OLD=NEW\n" \
	"                   Look in NEW for source that was built in OLD; repeatable\n"

/* For each result of command_next_option, with its optarg. Passes over other options, and refuses a bad value. */
void annotation_take_option(struct annotation_options *options, const struct command *command, int option,
                            const char *argument);
