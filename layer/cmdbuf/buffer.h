/* Our state for the game's command buffers, kept only with `counts`, `zones` or `counters`. Vulkan lets one thread at a
 * time use a buffer, or a pool, so their state needs no lock. */
#pragma once

#include <pthread.h>

#include "core/input/commands.h"
#include "layer/timing/query_allocator.h"

/* In the whole process. */
#define COMMAND_BUFFERS_MAX 32768

/* Where the recording stands, which decides what we may add to it. */
enum cmdbuf_markers_place {
	PLACE_UNSURE,    /* Nothing so far rules out that a pass of an earlier buffer is suspended. */
	PLACE_SUSPENDED, /* Until the pass is resumed, nothing may be recorded. */
	PLACE_OUTSIDE,
	PLACE_INSIDE,
	PLACE_SEALED, /* In a subpass that is made of secondaries, or whose views are not known. */
};

/* What is left of the buffer's newest chunk of one kind. */
struct query_supply {
	struct query_store *store; /* NULL if the buffer takes none, or no more. */
	uint32_t next, end;
};

/* See cmdbuf_markers.h. Starts zeroed. */
struct cmdbuf_markers {
	struct query_allocator *query_allocator; /* NULL if the buffer has no steps. */
	bool is_lost;                            /* Steps are missing. */
	bool is_simultaneous;
	bool is_shared; /* Its runs could overlap, so it has no queries. */
	struct step_block *first_block, *last_block;
	uint32_t step_count;
	struct query_chunk *chunks;
	/* The secondaries that hold chunks. Those are not for simultaneous use, so each is in one list at most. */
	struct cmdbuf_markers *first_secondary, *next_secondary;
	uint32_t secondary_count;
	uint32_t zones, dropped_zones;
	uint32_t dropped_labels_open;
	_Atomic bool has_run;

	/* While it is recorded. */
	enum cmdbuf_markers_place place;
	uint32_t views; /* 1 without multiview. */
	uint32_t subpass;
	uint8_t subpass_views[PASS_SUBPASSES_MAX];
	bool knows_views, suspends, dropped_pass;
	uint8_t gathers; /* A bit for each kind of counter query that is wanted. */
	struct query_supply supplies[QUERY_KIND_COUNT];
	/* The game's statistics query, which keeps ours from opening. With no pool, it does so to the buffer's end. */
	struct {
		bool is_open;
		VkQueryPool pool;
		uint32_t query;
	} rival;

	/* The stretch since the last step. */
	bool has_work, follows_opening, follows_untimed;
	uint8_t missed;
	struct query_span open[QUERY_KIND_COUNT];
	struct command_counts counts_before;
	int64_t cpu_before_ns;
	pthread_t recorder;
};

struct command_buffer {
	/* Cache lines of its own, since its neighbours are other threads'. */
	_Alignas(64) const struct device_dispatch *vk;
	const struct counted_dispatch *counted_vk;
	struct command_counts counts; /* Recorded so far, with those of the secondaries that it executes. */
	bool wants_work_notice;       /* Set and cleared by zones: see zones_before_work. */
	bool lacks_counts;            /* It holds something that could not be counted. */

	VkCommandBuffer handle;
	struct device *device;
	uint32_t family;
	bool is_secondary, is_protected;
	VkCommandBufferUsageFlags usage;
	struct recorder *recorder;              /* The thread that began it, until it is ended. */
	struct command_buffer *earlier, *later; /* In its pool. */
	struct cmdbuf_markers markers;
};

/* The table is in the open so that a draw makes no call to search it. Only allocating and freeing write to it. */
#define BUFFER_SLOT_BITS 16
#define BUFFER_PROBES 64

struct buffer_slot {
	_Atomic(VkCommandBuffer) handle;
	struct command_buffer *buffer;
};

extern __attribute__((visibility("hidden"))) struct buffer_slot buffer_slots[(1 << BUFFER_SLOT_BITS) + BUFFER_PROBES];

/* As hash_to_bits, but in 32 bits, which is cheaper. Every counted command runs this. */
static inline struct buffer_slot *buffer_home_slot(VkCommandBuffer handle)
{
	return &buffer_slots[(uint32_t)(uintptr_t)handle * UINT32_C(0x9E3779B1) >> (32 - BUFFER_SLOT_BITS)];
}

static inline struct buffer_slot *buffer_find_slot(VkCommandBuffer handle)
{
	struct buffer_slot *home = buffer_home_slot(handle);

	for (struct buffer_slot *slot = home; handle && slot < home + BUFFER_PROBES; slot++)
		if (atomic_load_explicit(&slot->handle, memory_order_relaxed) == handle)
			return slot;
	return NULL;
}

/* Any thread, and no lock. NULL for a buffer that there was no room to follow. */
static inline struct command_buffer *command_buffer_of(VkCommandBuffer handle)
{
	struct buffer_slot *slot = buffer_find_slot(handle);

	return slot ? slot->buffer : NULL;
}
