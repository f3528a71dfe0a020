/* A capture in progress. The analyzer has the writer save the last frames at once, and then waits for the front end's
 * image. The capture's request goes on with the image, through the writer to the PNG thread, which completes it. */
#pragma once

#include "recording/observations/observation_log.h"
#include "session/writer/writer.h"

/* Starts zeroed. */
struct capture {
	struct writer *writer;
	struct observation_log *observations; /* NULL if out of memory. */
	/* Each capture has an id, from 1 up, so that a late image for one is not taken for the next one's. */
	_Atomic uint32_t id; /* 0 while none is in progress. */
	_Atomic uint32_t swapchain;
	uint32_t last_id;
	int64_t deadline_ns;
	struct pending_request *request; /* NULL if nobody waits. */
};

/* The analyzer. These return a notice for the HUD, or NULL. */

/* Takes over the request. One that comes during a capture shares that one. */
const char *capture_begin(struct capture *capture, struct pending_request *request, struct analysis *analysis,
                          int64_t t_ns);
/* In each round, with the request that it handles. Gives up on an image that does not come. */
const char *capture_update(struct capture *capture, const struct request *request);

/* The session's thread, whenever it wakes. Asks the front end for the image, and sends it to the analyzer. */
void capture_fetch_image(const struct capture *capture, struct session_shared *shared, double hdr_white_nits);
