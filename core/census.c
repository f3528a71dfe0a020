#include "core/census.h"

#include <string.h>

#include "base/text.h"

void census_add(struct census *census, const char *name, bool is_bytes, int64_t value)
{
	struct census_item item = { .is_bytes = is_bytes, .value = value };

	TEXT_COPY_PLAIN(item.name, name);
	for (size_t i = 0; i < census->count; i++) {
		struct census_item *same = &census->items[i];

		if (same->is_bytes == is_bytes && strcmp(same->name, item.name) == 0) {
			if (__builtin_add_overflow(same->value, value, &same->value))
				same->value = value > 0 ? INT64_MAX : INT64_MIN;
			return;
		}
	}
	if (census->count < CENSUS_ITEMS_MAX)
		census->items[census->count++] = item;
}
