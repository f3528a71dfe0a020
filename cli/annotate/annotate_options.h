/* How `annotate` and `report --html` annotate code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SOURCE_MAPS_MAX 32

/* Zeroed options give Intel syntax and run no other program. */
struct annotation_options {
	bool att_syntax;
	bool with_att_text;                       /* Gives each instruction an `att_text` as well. */
	const char *source_maps[SOURCE_MAPS_MAX]; /* Each is "OLD=NEW". */
	size_t source_map_count;
	bool with_timings; /* Runs llvm-mca. */
	const char *cpu;   /* The processor that llvm-mca models; NULL for this machine's. */
};
