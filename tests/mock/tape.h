/* The mock's own record of each command buffer, which a queue plays on the CPU before the driver gets the buffer. */
#pragma once

#include "tests/mock/mock.h"

struct work {
	uint64_t draws, dispatches;
};

struct playback {
	VkDevice device;
	int64_t now_ns; /* The simulated GPU's time, on CLOCK_MONOTONIC. Only work advances it. */
	struct work done;
};

/* `play` gives the other fields their meaning. */
struct step {
	void (*play)(const struct step *step, struct playback *playback);
	void *object;
	uint32_t first, count, flags;
	struct mock_buffer buffer; /* The tape destroys it. */
};

/* Call on the thread that records the buffer. */
void tape_add(VkCommandBuffer commands, struct step step);
void tape_play(VkCommandBuffer commands, struct playback *playback);
