/* Gets the game's image, without the HUD, for a capture. The session thread prepares a copy, the next present submits
 * it, and the session thread converts the result. Neither thread waits for the other. */
#pragma once

#include "session/frontend.h"

/* Starts zeroed. */
struct capture_job {
	uint32_t id;
	uint64_t window; /* 0 until it is known. */
	bool is_done;
	bool holds_memory; /* If true, the job needs updates even when no capture is wanted. */
};

/* Implements `capture` of struct frontend. Call only while no swapchain can be destroyed. */
bool capture_job_update(struct capture_job *job, uint32_t id, uint32_t serial, double hdr_white_nits,
                        struct capture_image *image);
