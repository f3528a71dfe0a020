/* Each instruction's latency, throughput and ports, from llvm-mca's model of a processor. */
#pragma once

#include "cli/annotate/disassembly.h"

/* The most instructions in a request. */
#define TIMINGS_MAX 20000

struct timing {
	bool is_known;
	double latency_cycles;
	double throughput_cycles; /* Reciprocal throughput: cycles between independent copies. */
	char ports[96];           /* "p0,1,5", "ALU0,1 FPSt" */
};

struct timings_request {
	const struct instruction *instructions; /* In AT&T syntax, since llvm-mca cannot parse Intel's jumps. */
	size_t count;
	bool is_64_bit;
	const char *cpu; /* NULL for this machine's. */
};

/* Fills the zeroed `timings`, one for each instruction. Returns false, and adds to `why`, if none is known. */
bool timings_find(const struct timings_request *request, struct timing *timings, struct text *why);
