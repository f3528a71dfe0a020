/* A capture in progress. The analyzer asks the writer to save the last frames at once, and then waits for the front
 * end's image. The request travels with the image, through the writer to the PNG thread, which completes it. */
#pragma once

#include "recording/observations/observation_log.h"
#include "session/writer/writer.h"

/* Starts zeroed. */
struct capture {
	struct writer *writer;
	struct observation_log *observations; /* NULL if out of memory. */
	/* Each capture has an id, from 1 up, so that a late image is not mistaken for the next capture's. */
	_Atomic uint32_t id; /* 0 while none is in progress. */
	_Atomic uint32_t swapchain;
	uint32_t last_id;
	int64_t deadline_ns;
	struct pending_request *request; /* NULL if nobody waits. */
};

/* Analyzer only. Both return a notice for the HUD, or NULL. */

/* Takes over the request. A request that arrives during a capture shares that capture. */
const char *capture_begin(struct capture *capture, struct pending_request *request, struct analysis *analysis,
                          int64_t t_ns);
/* Call in each round, with the round's request. Finishes the capture when its image arrives, or after a timeout. */
const char *capture_update(struct capture *capture, const struct request *request);

/* Called whenever the session thread wakes. Asks the front end for the image, and sends it to the analyzer. */
void capture_fetch_image(const struct capture *capture, struct session_shared *shared, double hdr_white_nits);
