#include "os/unwind/stacks.h"

#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "base/sparse.h"

#define NODE_BUCKET_BITS 17
#define NAME_BUCKET_BITS 14
#define NAME_WORDS_MAX ((size_t)4 * STACK_NODES_MAX)

struct stacks {
	struct stack_table *table;
	uint32_t nodes_max, name_words;
	uint32_t node_buckets[1u << NODE_BUCKET_BITS], name_buckets[1u << NAME_BUCKET_BITS];
	/* Each entry is the index of the next entry in its bucket, followed by the name's text. */
	uint32_t names[NAME_WORDS_MAX];
	uint32_t next_in_bucket[STACK_NODES_MAX + 1];
	struct code_module modules[STACK_MODULES_MAX + 1];
	struct stack_node nodes[STACK_NODES_MAX + 1];
};

struct stacks *stacks_create(struct stack_table *table, uint32_t nodes_max)
{
	struct stacks *stacks = sparse_create(sizeof(*stacks));

	if (!stacks)
		return NULL;
	stacks->table = table;
	stacks->nodes_max = MIN(nodes_max, STACK_NODES_MAX);
	stacks->name_words = 1;
	table->nodes = stacks->nodes;
	table->modules = stacks->modules;
	return stacks;
}

void stacks_destroy(struct stacks *stacks)
{
	sparse_destroy(stacks, sizeof(*stacks));
}

const char *stacks_add_name(struct stacks *stacks, const char *name)
{
	size_t bytes = strlen(name) + 1, words = 1 + (bytes + 3) / 4;
	uint32_t *bucket = &stacks->name_buckets[hash_to_bits(hash_string(name), NAME_BUCKET_BITS)];

	for (uint32_t at = *bucket; at; at = stacks->names[at])
		if (strcmp((const char *)&stacks->names[at + 1], name) == 0)
			return (const char *)&stacks->names[at + 1];
	if (words > NAME_WORDS_MAX - stacks->name_words)
		return "?";
	stacks->names[stacks->name_words] = *bucket;
	*bucket = stacks->name_words;
	stacks->name_words += words;
	return memcpy(&stacks->names[*bucket + 1], name, bytes);
}

uint32_t stacks_add_module(struct stacks *stacks, const struct code_module *module)
{
	const char *path = stacks_add_name(stacks, module->path);
	uint32_t last = stacks->table->last_module;

	for (uint32_t id = 1; id <= last; id++) {
		const struct code_module *known = &stacks->modules[id];

		if (known->path == path && known->file_bytes == module->file_bytes &&
		    known->modified_ns == module->modified_ns &&
		    memcmp(known->build_id, module->build_id, sizeof(known->build_id)) == 0)
			return id;
	}
	if (last == STACK_MODULES_MAX)
		return 0;
	stacks->modules[last + 1] = *module;
	stacks->modules[last + 1].path = path;
	return ++stacks->table->last_module;
}

static uint32_t add_node(struct stacks *stacks, uint32_t caller, const struct stack_node *frame, uint32_t limit)
{
	uint64_t key = frame->address ^ (uint64_t)caller << 32 ^ (uint64_t)frame->module << 24;
	uint32_t *bucket = &stacks->node_buckets[hash_to_bits(key, NODE_BUCKET_BITS)], id;

	for (id = *bucket; id; id = stacks->next_in_bucket[id]) {
		const struct stack_node *node = &stacks->nodes[id];

		if (node->address == frame->address && node->caller == caller && node->module == frame->module)
			return id;
	}
	id = stacks->table->last_node + 1;
	if (id > limit)
		return 0;
	stacks->nodes[id] = *frame;
	stacks->nodes[id].caller = caller;
	stacks->next_in_bucket[id] = *bucket;
	*bucket = id;
	atomic_store_explicit(&stacks->table->last_node, id, memory_order_release);
	return id;
}

uint32_t stacks_add(struct stacks *stacks, const struct stack_node *const *frames, size_t count)
{
	uint32_t id = 0;

	while (count && (id = add_node(stacks, id, frames[count - 1], stacks->nodes_max - stacks->nodes_max / 8)))
		count--;
	if (!count)
		return id;
	LOG_ONCE("the table of call stacks is nearly full: new ones lose their callers");
	return add_node(stacks, 0, frames[0], stacks->nodes_max);
}
