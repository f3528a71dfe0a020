/* Says in words what a slow frame's cause was. */
#pragma once

#include "core/blame/evidence.h"
#include "core/findings.h"
#include "core/zones/zone_tree.h"

struct culprit {
	const struct thread_state *thread; /* NULL if nothing is known of it. */
	/* The driver's own thread on which a wait for the GPU went, and for how long it ran; NULL if there is none. */
	const struct thread_state *driver_thread;
	int64_t driver_ns;
};

/* Fills thread, brief and detail for the cause that is set. */
void detail_write(const struct evidence *evidence, const struct culprit *culprit, struct slow_frame *slow);

/* By how much a zone must have grown to be named. */
int64_t detail_zone_least_ns(const struct slow_frame *slow);
/* After detail_write. `frames_ago` is how much earlier a GPU zone's batch was submitted. */
void detail_add_zone(const struct zone_growth *growth, uint64_t frames_ago, struct slow_frame *slow);
/* After those. `holder_function` is where a lock's holder was, or NULL. */
void detail_add_function(const char *function, const char *holder_function, struct slow_frame *slow);
