/* The only way for the session to call into a graphics API. A front end gives this table to session_create. The front
 * end calls the session through session.h, and its hooks use intake/.
 *
 * A swapchain is known by a serial number that the front end chooses, and gives in each struct present. The number is
 * never 0. The session may ask about a swapchain that no longer exists. Every function is required. */
#pragma once

#include "core/input/call.h"
#include "core/input/commands.h"
#include "core/input/counters.h"
#include "core/stats/resource_counts.h"
#include "os/sensors/address.h"

struct gpu_status {
	struct gpu_address address;
	int64_t vram_used_bytes, vram_budget_bytes; /* ABSENT if not known. */
	bool vram_counted; /* The driver has no budget, so the figures are the summed allocations and the heaps' size. */
};

struct capture_image {
	uint32_t width, height;
	uint8_t *rgb; /* Packed, upright, top row first, from malloc. NULL after a failure, which is logged. */
};

/* The result of session_take_hud. */
struct painted_hud {
	uint32_t swapchain;                /* The only swapchain that shows the HUD. 0 if the HUD is off. */
	const struct hud_picture *picture; /* Upright. NULL hides the HUD. */
	double hdr_white_nits;
};

/* Callbacks that receive finished GPU work. Their arguments need not outlast the call. */
struct gpu_results {
	void *context;
	void (*batch)(void *context, const struct gpu_batch *batch);
	/* Receives the command counts of the frame that the present at `at_ns` ends. */
	void (*commands)(void *context, int64_t at_ns, const struct command_totals *totals);
};

struct frontend {
	/* The counters that the indices in batches refer to. */
	const struct counter_list *counters;

	/* These run on threads with descriptor tables of their own, so they must not call the driver. */

	/* Called by the analyzer in each round, and must never wait. Returns whether `update` has work to do. */
	bool (*take_results)(const struct gpu_results *results);
	/* Called by the painter. Gives the upright size. Returns false if no HUD can be drawn on that swapchain. */
	bool (*image_size)(uint32_t swapchain, uint32_t *width, uint32_t *height);
	/* Called on the keys thread. Returns the number of windows written. */
	size_t (*list_x11_windows)(uint32_t *windows, size_t capacity);
	/* Called by the writer. Appends the game's live objects, for the leak check. */
	void (*count_objects)(struct resource_counts *counts);

	/* These run on the session thread, which shares the game's descriptors and may wait for the driver. In an API where
	 * only the game's thread may call the driver, they pass requests to that thread, and return its results. */

	/* Creates driver objects. Called after each picture, when take_results asks for it, and at least once a second. */
	void (*update)(void);
	/* Returns false if the swapchain is gone, or its device is lost. */
	bool (*read_gpu)(uint32_t swapchain, struct gpu_status *gpu);
	/* Copies the game's image without the HUD, from that swapchain or its successor. It is polled with the same `id`,
	 * and returns true once for that id, with the image. An `id` of 0 means that no image is wanted. */
	bool (*capture)(uint32_t id, uint32_t swapchain, double hdr_white_nits, struct capture_image *image);

	/* Called on the thread that ends the run. Returns, in a bounded time, once none of Culprit's threads is in the
	 * driver. From then on, `update`, `read_gpu` and `capture` must not call the driver. */
	void (*stop)(void);
	/* Called in a forked child, where a thread that no longer exists may have held a lock. */
	void (*forget_threads)(void);
};
