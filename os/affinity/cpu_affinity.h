/* Which processors to keep a game on. Pure. */
#pragma once

#include "base/text.h"
#include "os/affinity/topology.h"

struct cpu_affinity_options {
	bool one_per_core, cache_die;
};

/* A part of `given`, and never an empty one. Adds a sentence for each wish: what it did, or why nothing. */
cpu_set_t cpu_affinity_choose(const struct topology *topology, const cpu_set_t *given,
                              struct cpu_affinity_options options, struct text *message);

/* "0-7,16" */
void cpu_affinity_add_list(struct text *text, const cpu_set_t *set);
