/* The session's only way back to a graphics API. A front end gives this table to session_create. It calls into the
 * session through session.h, and through intake/ from its hooks.
 *
 * A swapchain is known by a serial number that the front end chooses, and gives in each struct present. None has the
 * number 0, and one that is asked about may be gone. Every function is required. */
#pragma once

#include "core/input/call.h"
#include "core/input/commands.h"
#include "core/input/counters.h"
#include "core/stats/resource_counts.h"
#include "os/sensors/address.h"

struct gpu_status {
	struct gpu_address address;
	int64_t vram_used_bytes, vram_budget_bytes; /* ABSENT if not known. */
	bool vram_counted; /* The driver tells no budget: those are our count of allocations and the heaps' size. */
};

struct capture_image {
	uint32_t width, height;
	uint8_t *rgb; /* Packed, upright, top row first, from malloc. NULL if it failed, for a reason that is logged. */
};

/* What session_take_hud gives. */
struct painted_hud {
	uint32_t swapchain;                /* No other shows a HUD. 0 if the HUD is off. */
	const struct hud_picture *picture; /* Upright. NULL hides the HUD. */
	double hdr_white_nits;
};

/* Takes what the GPU has finished. Nothing that is passed needs to outlast the call. */
struct gpu_results {
	void *context;
	void (*batch)(void *context, const struct gpu_batch *batch);
	/* The commands of the frame that a present at that time ends. */
	void (*commands)(void *context, int64_t at_ns, const struct command_totals *totals);
};

struct frontend {
	/* What the places of counters in batches refer to. */
	const struct counter_list *counters;

	/* These run on threads with descriptor tables of their own, so they must not call the driver. */

	/* The analyzer, in each round; never waits. Returns whether `update` has work to do. */
	bool (*take_results)(const struct gpu_results *results);
	/* The painter. The size as the player sees it; false if no HUD can be drawn on that swapchain. */
	bool (*image_size)(uint32_t swapchain, uint32_t *width, uint32_t *height);
	/* The keys' thread. Returns how many it wrote. */
	size_t (*list_x11_windows)(uint32_t *windows, size_t capacity);
	/* The writer. Appends the game's live objects, for the leak check. */
	void (*count_objects)(struct resource_counts *counts);

	/* These run on the session's thread, which shares the game's descriptors and may wait for the driver. Where only
	 * the game's thread may call the driver, they note what is wanted, and give what the game's thread has left. */

	/* After each of the painter's pictures, when take_results asks, and once a second: makes the driver's objects. */
	void (*update)(void);
	/* False if the swapchain is gone, or its device lost. */
	bool (*read_gpu)(uint32_t swapchain, struct gpu_status *gpu);
	/* Copies the game's image without the HUD, from that swapchain or its successor. It is called again and again with
	 * the same `id`, and returns true once for it, with the image. An `id` of 0 means that none is wanted now. */
	bool (*capture)(uint32_t id, uint32_t swapchain, double hdr_white_nits, struct capture_image *image);

	/* On the thread that ends the run. Returns, in a bounded time, once no thread of ours is in the driver. From then
	 * on, the three functions above must not call it. */
	void (*stop)(void);
	/* In a forked child, where a thread that no longer exists may have held a lock. */
	void (*forget_threads)(void);
};
