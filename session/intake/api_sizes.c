#include "session/intake/api_sizes.h"

#include "base/hash.h"
#include "base/text.h"
#include "session/intake/api_notes.h"

/* Finds or adds the entry for a name. Returns NULL if other names fill the table. */
static struct named_size *find(struct named_size *sizes, size_t count, const char *given_name)
{
	const char *name = given_name && *given_name ? given_name : "unnamed";
	uint64_t hash = hash_bytes(name, strnlen(name, API_SIZE_NAME_BYTES - 1)) + UINT64_C(1); /* Never 0. */

	for (struct named_size *size = sizes; size < sizes + count; size++) {
		uint64_t held = atomic_load_explicit(&size->hash, memory_order_relaxed);

		if (!held && atomic_compare_exchange_strong(&size->hash, &held, hash)) {
			api_copy_text(size->name, sizeof(size->name), name);
			size->is_named = true;
			return size;
		}
		if (held == hash)
			return size;
	}
	return NULL;
}

static int64_t as_signed(uint64_t bytes)
{
	return (int64_t)MIN(bytes, (uint64_t)INT64_MAX);
}

bool api_sizes_set(struct api_sizes *all, const char *name, uint64_t bytes)
{
	struct named_size *size = find(all->sizes, API_SIZES_MAX, name);

	if (size)
		size->bytes = as_signed(bytes);
	return size;
}

bool api_sizes_change_pool(struct api_sizes *all, const char *name, uint64_t bytes, int count)
{
	struct named_size *pool = find(all->pools, API_POOLS_MAX, name);

	if (pool) {
		atomic_fetch_add_explicit(&pool->bytes, count * as_signed(bytes), memory_order_relaxed);
		atomic_fetch_add_explicit(&pool->count, count, memory_order_relaxed);
	}
	return pool;
}

/* The prefix keeps the game's names apart from Culprit's own. */
static void add_item(struct resource_counts *counts, const char *prefix, const struct named_size *size, bool is_bytes)
{
	char buffer[RESOURCE_NAME_BYTES];
	struct text name = TEXT_ON(buffer);
	int64_t value = is_bytes ? size->bytes : size->count;

	if (!size->is_named)
		return;
	text_add(&name, prefix);
	text_add_plain(&name, size->name);
	/* A pool may free what it allocated before the layer was loaded. */
	resource_counts_add(counts, buffer, is_bytes, MAX(value, 0));
}

void api_sizes_add_to(const struct api_sizes *all, struct resource_counts *counts)
{
	for (size_t i = 0; i < API_SIZES_MAX; i++)
		add_item(counts, "game's ", &all->sizes[i], true);
	for (size_t i = 0; i < API_POOLS_MAX; i++) {
		add_item(counts, "pool ", &all->pools[i], true);
		add_item(counts, "allocations in pool ", &all->pools[i], false);
	}
}
