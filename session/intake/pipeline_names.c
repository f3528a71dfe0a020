#include "session/intake/pipeline_names.h"

#include <string.h>

#include "base/hash.h"
#include "base/text.h"

static struct pipeline_name *lock_entry(struct pipeline_names *names, uint64_t pipeline)
{
	struct pipeline_name *entry = &names->of[hash_to_bits(pipeline, PIPELINE_NAME_BITS)];

	return atomic_flag_test_and_set(&entry->busy) ? NULL : entry;
}

void pipeline_name_set(struct pipeline_names *names, uint64_t pipeline, const char *name)
{
	struct pipeline_name *entry = lock_entry(names, pipeline);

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

void pipeline_name_get(struct pipeline_names *names, uint64_t pipeline, char *name, size_t capacity)
{
	struct pipeline_name *entry = lock_entry(names, pipeline);

	if (!entry)
		return;
	if (entry->pipeline == pipeline)
		text_copy_plain(name, capacity, entry->name);
	atomic_flag_clear(&entry->busy);
}
