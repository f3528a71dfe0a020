/* Says in words what a slow frame's cause was. */
#pragma once

#include "core/evidence.h"
#include "core/findings.h"

struct culprit {
	const struct history *thread; /* NULL if nothing is known of it. */
	/* The driver's own thread on which a wait for the GPU went, and for how long it ran; NULL if there is none. */
	const struct history *driver_thread;
	int64_t driver_ns;
};

/* Fills thread, brief and detail for the cause that is set. */
void detail_write(const struct evidence *evidence, const struct culprit *culprit, struct slow_frame *slow);
