/* Which processors share a core, and which an L3 cache. */
#pragma once

#include <sched.h>
#include <stdint.h>

#define TOPOLOGY_UNKNOWN (-1)

/* Offline processors, and those that the kernel says nothing of, are unknown. */
struct topology {
	struct processor {
		int16_t core, die; /* The lowest processor of each. */
		uint32_t l3_kib;
	} processors[CPU_SETSIZE];
};

/* `root` stands before "/sys". Reads a few files for each processor. */
void topology_read(struct topology *topology, const char *root);
