#include "session/intake/pipeline_names.h"

#include <stdatomic.h>
#include <string.h>

#include "base/text.h"

#define ENTRY_BITS 10

/* A name is wanted within moments of the compile, so a newer one may take its place. Whoever finds an entry busy does
 * without. */
static struct entry {
	atomic_flag busy;
	uint64_t pipeline;
	char name[112];
} entries[1 << ENTRY_BITS];

static struct entry *lock_entry(uint64_t pipeline)
{
	struct entry *entry = &entries[(pipeline * UINT64_C(0x9E3779B97F4A7C15)) >> (64 - ENTRY_BITS)];

	return atomic_flag_test_and_set(&entry->busy) ? NULL : entry;
}

void pipeline_name_set(uint64_t pipeline, const char *name)
{
	struct entry *entry = lock_entry(pipeline);

	if (!entry)
		return;
	if (name || entry->pipeline == pipeline) {
		size_t length = name ? strnlen(name, sizeof(entry->name) - 1) : 0;

		entry->pipeline = pipeline;
		memcpy(entry->name, name ? name : "", length);
		entry->name[length] = '\0';
	}
	atomic_flag_clear(&entry->busy);
}

void pipeline_name_get(uint64_t pipeline, char *name, size_t capacity)
{
	struct entry *entry = lock_entry(pipeline);

	if (!entry)
		return;
	if (entry->pipeline == pipeline)
		text_copy_plain(name, capacity, entry->name);
	atomic_flag_clear(&entry->busy);
}
