#include "core/stats/resource_counts.h"

#include <string.h>

#include "base/text.h"

void resource_counts_add(struct resource_counts *counts, const char *name, bool is_bytes, int64_t value)
{
	struct resource_count item = { .is_bytes = is_bytes, .value = value };

	TEXT_COPY_PLAIN(item.name, name);
	for (size_t i = 0; i < counts->count; i++) {
		struct resource_count *same = &counts->items[i];

		if (same->is_bytes == is_bytes && strcmp(same->name, item.name) == 0) {
			if (__builtin_add_overflow(same->value, value, &same->value))
				same->value = value > 0 ? INT64_MAX : INT64_MIN;
			return;
		}
	}
	if (counts->count < RESOURCE_COUNTS_MAX)
		counts->items[counts->count++] = item;
}
