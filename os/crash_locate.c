#include <string.h>

#include "base/text.h"
#include "os/crash.h"
#include "os/maps.h"

struct search {
	uintptr_t address;
	struct mapping first; /* The first mapping of the file that was visited last. */
	char *module;
	size_t capacity;
	bool has_found;
};

static bool consider(void *context, const struct mapping *mapping)
{
	struct search *search = context;

	if (mapping->inode && mapping->inode != search->first.inode)
		search->first = *mapping;
	if (search->address >= mapping->end)
		return true;
	search->has_found = mapping->inode && search->address >= mapping->start;
	if (search->has_found)
		text_copy_plain(search->module, search->capacity, basename(mapping->path));
	return false;
}

bool crash_locate(uintptr_t address, char *module, size_t capacity, uint64_t *offset)
{
	struct search search = { .address = address, .module = module, .capacity = capacity };

	maps_visit(consider, &search);
	if (search.has_found)
		*offset = address - search.first.start + search.first.file_offset;
	return search.has_found;
}
