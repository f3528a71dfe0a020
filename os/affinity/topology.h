/* Which processors share a core, and which share an L3 cache. */
#pragma once

#include <sched.h>
#include <stdint.h>

#define TOPOLOGY_UNKNOWN (-1)

/* `core` and `die` are TOPOLOGY_UNKNOWN for a processor that is offline, or that the kernel does not describe. */
struct topology {
	struct processor {
		int16_t core, die; /* Each is identified by its lowest processor number. */
		uint32_t l3_kib;
	} processors[CPU_SETSIZE];
};

/* `root` is put in front of "/sys". Reads a few files for each processor. */
void topology_read(struct topology *topology, const char *root);
