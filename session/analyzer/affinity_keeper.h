/* Keeps the game's threads where `one_per_core` and `cache_die` want them. The analyzer's. */
#pragma once

#include "os/affinity/affinities.h"
#include "os/affinity/cpu_affinity.h"
#include "session/writer/writer.h"

/* Starts zeroed. */
struct affinity_keeper {
	int taken_away; /* How many of its processors the game is kept from now. */
	bool has_something_to_undo, has_topology;
	int64_t placed_t_ns;
	struct cpu_affinity_options in_force;
	struct affinities affinities;
	struct placement_event last, before_last; /* That were told. */
	struct topology topology;
};

/* In every round. A change of the options is in force when it returns; with both off, it does nothing. */
void affinity_keeper_update(struct affinity_keeper *keeper, struct writer *writer, const struct config *config,
                            int64_t t_ns);
