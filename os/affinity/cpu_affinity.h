/* Chooses the processors to keep a game on. It does no I/O. */
#pragma once

#include "base/text.h"
#include "os/affinity/topology.h"

struct cpu_affinity_options {
	bool one_per_core, cache_die;
};

/* Returns a non-empty subset of `given`. Adds a sentence for each option: what it did, or why it did nothing. */
cpu_set_t cpu_affinity_choose(const struct topology *topology, const cpu_set_t *given,
                              struct cpu_affinity_options options, struct text *message);

/* Appends a list such as "0-7,16". */
void cpu_affinity_add_list(struct text *text, const cpu_set_t *set);
