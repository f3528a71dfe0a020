/* The steps of one of the game's command buffers, and the timestamps and counter queries that we record into it for
 * them. Used by the thread that records or submits the buffer. */
#pragma once

#include <pthread.h>

#include "layer/timing/query_allocator.h"

struct command_buffer;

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

/* Starts zeroed. */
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

/* Starts zeroed. */
struct cmdbuf_markers_walk {
	struct step_block *block;
	uint32_t index;
};

void cmdbuf_markers_begin(struct command_buffer *buffer);
/* Hands back all that it holds. */
void cmdbuf_markers_clear(struct cmdbuf_markers *markers);

/* Ends the stretch. The caller names the step; NULL if there was no room for it. */
struct step *cmdbuf_markers_add_step(struct command_buffer *buffer, enum gpu_step_kind kind);
/* Ends the last stretch. */
void cmdbuf_markers_end(struct command_buffer *buffer);
/* Has a query of that kind cover the rest of the stretch, or notes that it is missed. */
void cmdbuf_markers_cover(struct command_buffer *buffer, enum query_kind kind);
/* Before a pass, inside which a buffer could not reset more queries. */
void cmdbuf_markers_reserve(struct command_buffer *buffer);
void cmdbuf_markers_add_secondary(struct cmdbuf_markers *markers, struct cmdbuf_markers *secondary);

/* NULL after the last. */
static inline const struct step *cmdbuf_markers_next(const struct cmdbuf_markers *markers,
                                                     struct cmdbuf_markers_walk *walk)
{
	if (walk->index == markers->step_count)
		return NULL;
	if (walk->index % BLOCK_STEPS == 0)
		walk->block = walk->block ? walk->block->next : markers->first_block;
	return &walk->block->steps[walk->index++ % BLOCK_STEPS];
}
