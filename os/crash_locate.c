#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "os/crash.h"

struct mapping {
	uint64_t start, end, file_offset, inode;
	char *path;
};

/* "start-end permissions offset device inode path" */
static bool parse_mapping(char *line, struct mapping *mapping)
{
	mapping->start = strtoull(line, &line, 16);
	if (*line != '-')
		return false;
	mapping->end = strtoull(line + 1, &line, 16);
	line = *line ? strchr(line + 1, ' ') : NULL;
	if (!line)
		return false;
	mapping->file_offset = strtoull(line, &line, 16);
	line = *line ? strchr(line + 1, ' ') : NULL;
	if (!line)
		return false;
	mapping->inode = strtoull(line, &line, 10);
	mapping->path = line + strspn(line, " ");
	return true;
}

static void copy_base_name(char *module, size_t capacity, char *path)
{
	char *deleted = strstr(path, " (deleted)");
	const char *slash = strrchr(path, '/');

	if (deleted)
		*deleted = '\0';
	text_copy_plain(module, capacity, slash ? slash + 1 : path);
}

static bool search(int maps, uintptr_t address, char *module, size_t capacity, uint64_t *offset)
{
	char buffer[2 * PATH_MAX];
	struct mapping mapping, first = { 0 };
	size_t held = 0;

	for (ssize_t count; (count = read(maps, buffer + held, sizeof(buffer) - held)) > 0;) {
		char *line = buffer;

		held += count;
		for (char *end; (end = memchr(line, '\n', buffer + held - line)); line = end + 1) {
			*end = '\0';
			if (!parse_mapping(line, &mapping) || address < mapping.start)
				return false;
			if (mapping.inode && mapping.inode != first.inode)
				first = mapping;
			if (address >= mapping.end)
				continue;
			if (!mapping.inode)
				return false;
			copy_base_name(module, capacity, mapping.path);
			*offset = address - first.start + first.file_offset;
			return true;
		}
		held -= line - buffer;
		memmove(buffer, line, held);
	}
	return false;
}

bool crash_locate(uintptr_t address, char *module, size_t capacity, uint64_t *offset)
{
	/* Those of /proc/self are empty once the main thread has ended. */
	int maps = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);

	if (maps < 0)
		return false;

	bool found = search(maps, address, module, capacity, offset);

	close(maps);
	return found;
}
