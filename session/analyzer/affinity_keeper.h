/* Keeps the game's threads on the processors that `one_per_core` and `cache_die` choose. Analyzer thread only. */
#pragma once

#include "os/affinity/affinities.h"
#include "os/affinity/cpu_affinity.h"
#include "session/writer/writer.h"

/* Starts zeroed. */
struct affinity_keeper {
	int taken_away; /* How many of its processors the game is now kept from. */
	bool has_something_to_undo, has_topology;
	int64_t placed_t_ns;
	struct cpu_affinity_options in_force;
	struct affinities affinities;
	struct placement_event last, before_last; /* The last two events that were written. */
	struct topology topology;
};

/* Call in every round. A change of the options is in force when the call returns. Does nothing while both are off. */
void affinity_keeper_update(struct affinity_keeper *keeper, struct writer *writer, const struct config *config,
                            int64_t t_ns);
