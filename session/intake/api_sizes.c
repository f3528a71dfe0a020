#include "session/intake/api_sizes.h"

#include <stdatomic.h>

#include "base/text.h"
#include "session/intake/api.h"
#include "session/intake/api_notes.h"

#define SIZES_MAX 32
#define POOLS_MAX 16
/* Leaves room in a census's name for the words around it. */
#define NAME_BYTES 44

/* It is known by the hash of its name, so that a second thread can add to it while the first still writes the name. */
struct named_size {
	_Atomic uint64_t hash; /* 0 while free. */
	_Atomic int64_t bytes, count;
	_Atomic bool is_named;
	char name[NAME_BYTES];
};

static struct named_size sizes[SIZES_MAX], pools[POOLS_MAX];

/* FNV-1a, never 0. */
static uint64_t hash_of(const char *name)
{
	uint64_t hash = UINT64_C(0xCBF29CE484222325);

	for (size_t i = 0; i < NAME_BYTES - 1 && name[i]; i++)
		hash = (hash ^ (unsigned char)name[i]) * UINT64_C(0x100000001B3);
	return hash ? hash : 1;
}

/* NULL if all are taken by other names. */
static struct named_size *find(struct named_size *tallies, size_t count, const char *given_name)
{
	const char *name = given_name && *given_name ? given_name : "unnamed";
	uint64_t hash = hash_of(name);

	for (struct named_size *totals = tallies; totals < tallies + count; totals++) {
		uint64_t held = atomic_load_explicit(&totals->hash, memory_order_relaxed);

		if (!held && atomic_compare_exchange_strong(&totals->hash, &held, hash)) {
			api_copy_text(totals->name, sizeof(totals->name), name);
			totals->is_named = true;
			return totals;
		}
		if (held == hash)
			return totals;
	}
	api_count_drop();
	return NULL;
}

static int64_t as_signed(uint64_t bytes)
{
	return (int64_t)MIN(bytes, (uint64_t)INT64_MAX);
}

void api_sizes_set(const char *name, uint64_t bytes)
{
	struct named_size *size = find(sizes, SIZES_MAX, name);

	if (size)
		size->bytes = as_signed(bytes);
}

static void change_pool(const char *name, int64_t bytes, int64_t count)
{
	struct named_size *pool = find(pools, POOLS_MAX, name);

	if (pool) {
		atomic_fetch_add_explicit(&pool->bytes, bytes, memory_order_relaxed);
		atomic_fetch_add_explicit(&pool->count, count, memory_order_relaxed);
	}
}

void api_sizes_allocated(const char *pool, uint64_t bytes)
{
	change_pool(pool, as_signed(bytes), 1);
}

void api_sizes_freed(const char *pool, uint64_t bytes)
{
	change_pool(pool, -as_signed(bytes), -1);
}

/* The prefix keeps the game's names apart from the census's own. */
static void add_item(struct resource_counts *counts, const char *prefix, const struct named_size *totals, bool is_bytes)
{
	char buffer[RESOURCE_NAME_BYTES];
	struct text name = TEXT_ON(buffer);
	int64_t value = is_bytes ? totals->bytes : totals->count;

	if (!totals->is_named)
		return;
	text_add(&name, prefix);
	text_add_plain(&name, totals->name);
	/* A pool may free what it allocated before the layer was loaded. */
	resource_counts_add(counts, buffer, is_bytes, MAX(value, 0));
}

void api_add_sizes(struct resource_counts *counts)
{
	for (size_t i = 0; i < SIZES_MAX; i++)
		add_item(counts, "game's ", &sizes[i], true);
	for (size_t i = 0; i < POOLS_MAX; i++) {
		add_item(counts, "pool ", &pools[i], true);
		add_item(counts, "allocations in pool ", &pools[i], false);
	}
}
