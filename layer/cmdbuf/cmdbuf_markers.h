/* The steps of one of the game's command buffers, and the timestamps and counter queries that we record into it for
 * them. Used by the thread that records or submits the buffer. */
#pragma once

#include "layer/cmdbuf/buffer.h"

/* Starts zeroed. */
struct cmdbuf_markers_walk {
	struct step_block *block;
	uint32_t index;
};

void cmdbuf_markers_begin(struct command_buffer *buffer);
/* Hands back all that it holds. */
void cmdbuf_markers_clear(struct command_buffer *buffer);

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
