/* What a device keeps ready for zones and counters, so that no hook has to make anything: queries, which are lent to
 * command buffers a chunk at a time, and blocks to hold their steps. Lending takes no lock. */
#pragma once

#include "layer/timing/step.h"

/* Only the first of a store's chunks can have a command buffer to reset them, since those are dear. The rest are bare:
 * their borrower resets them. */
#define STORE_RESETS_MAX 512
#define STORE_CHUNKS_MAX 2048
#define ALLOCATOR_BLOCKS 4096
#define BLOCK_STEPS 16

struct query_chunk {
	struct query_store *store;
	uint32_t first;
	VkCommandBuffer reset; /* Recorded once. VK_NULL_HANDLE if it is bare. */
	/* Its command buffer, and each step whose hardware counters have yet to be read from it. */
	_Atomic uint32_t holders;
	_Atomic uint32_t runs;    /* How often its reset has been submitted. */
	struct query_chunk *next; /* Its command buffer's. */
};

/* One pool: a family's timestamps, its statistics, or one turn of its hardware counters. */
struct query_store {
	VkQueryPool pool; /* VK_NULL_HANDLE if it is not wanted. */
	uint32_t turn, chunk_queries, resets_max;
	_Atomic uint32_t built; /* Resets. */
	_Atomic bool runs_short;
	_Atomic uint64_t vacant[STORE_CHUNKS_MAX / 64];
	struct query_chunk chunks[STORE_CHUNKS_MAX];
};

struct family_queries {
	struct family_queries *next;
	uint32_t family, queue_count, turns;
	VkCommandPool resets;
	struct query_store stores[]; /* By query_kind, with one for each turn. */
};

struct step_block {
	struct step_block *next;
	struct step steps[BLOCK_STEPS];
};

/* What hooks may not log themselves. */
enum query_trouble {
	TROUBLE_SHARED_BUFFER,
	TROUBLE_RUN_TWICE,
	TROUBLE_NO_QUERIES,
	TROUBLE_NO_ROOM,
	TROUBLE_DRIVER,
	TROUBLE_COUNT,
};

struct query_allocator {
	struct family_queries *families;
	struct handle_notes harmless_pools; /* The game's query pools that are known not to be of statistics. */
	_Atomic bool runs_short, cannot_grow;
	_Atomic uint32_t troubles, troubles_told;
	_Atomic uint64_t vacant[ALLOCATOR_BLOCKS / 64];
	struct step_block blocks[ALLOCATOR_BLOCKS];
};

/* Any thread. */

/* NULL if no query can be used in that family. */
struct family_queries *query_allocator_family(const struct query_allocator *allocator, uint32_t family);
/* These three give NULL if there is none left. */
struct query_chunk *query_allocator_take_bare_chunk(struct query_store *store);
struct query_chunk *query_allocator_take_chunk(struct query_allocator *allocator, struct query_store *store);
struct step_block *query_allocator_take_block(struct query_allocator *allocator);
void query_allocator_release_chunk(struct query_chunk *chunk);
void query_allocator_release_block(struct query_allocator *allocator, const struct step_block *block);
void query_allocator_report(struct query_allocator *allocator, enum query_trouble trouble);
/* Whether a call of ours to the driver has succeeded. An error is reported as a trouble. */
bool query_allocator_check(const struct device *device, VkResult result);

static inline struct query_chunk *query_allocator_chunk_of(const struct query_span *span)
{
	return &span->store->chunks[span->first / span->store->chunk_queries];
}

/* Clears the lowest set bit and returns its index, so that memory which is not needed is never touched. -1 if none. */
static inline int bitmap_take(_Atomic uint64_t *words, size_t word_count)
{
	for (size_t i = 0; i < word_count; i++) {
		uint64_t word = atomic_load_explicit(&words[i], memory_order_relaxed);

		while (word)
			if (atomic_compare_exchange_weak(&words[i], &word, word & (word - 1)))
				return (int)(64 * i) + __builtin_ctzll(word);
	}
	return -1;
}

static inline void bitmap_put(_Atomic uint64_t *words, size_t index)
{
	words[index / 64] |= UINT64_C(1) << index % 64;
}
