#include "cli/annotate/source_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/units.h"

#define FILE_BYTES_MAX (64 * 1024 * 1024)
#define TAB_COLUMNS 4
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* "/work/build/../src/./a.c" becomes "/work/src/a.c", even if the build folder is gone. */
static void normalize(char normalized[PATH_MAX], const char *path, size_t path_length)
{
	struct text text = text_on(normalized, PATH_MAX);
	size_t root = path[0] == '/', depth = 0;

	text_add_bytes(&text, "/", root);
	for (const char *part = path; part < path + path_length;) {
		size_t length = MIN(strcspn(part, "/"), (size_t)(path + path_length - part));
		bool is_up = length == 2 && part[0] == '.' && part[1] == '.';

		if (is_up && depth > 0) {
			const char *slash = strrchr(normalized, '/');

			text.length = MAX(slash ? (size_t)(slash - normalized) : 0, root);
			normalized[text.length] = '\0';
			depth--;
		} else if (length > 1 || (length == 1 && part[0] != '.')) {
			text_add_bytes(&text, "/", text.length > root);
			text_add_bytes(&text, part, length);
			depth += !is_up;
		}
		part += length + 1;
	}
}

/* Applies one "OLD=NEW" map. OLD must match whole path components, and "." matches every relative path. */
static bool apply_map(char mapped[PATH_MAX], const char *path, const char *map)
{
	size_t equals = strcspn(map, "=");
	char old[PATH_MAX], joined[PATH_MAX];

	normalize(old, map, equals);

	size_t length = strcmp(old, "/") == 0 ? 0 : strlen(old);

	if (!*old ? *path == '/' : strncmp(path, old, length) != 0 || (path[length] != '/' && path[length] != '\0'))
		return false;
	TEXT_PRINT(joined, "%s/%s", map[equals] && map[equals + 1] ? map + equals + 1 : ".", path + length);
	normalize(mapped, joined, strlen(joined));
	return true;
}

static void find_file(char found[PATH_MAX], const char *path, const char *const *maps, size_t map_count)
{
	char normalized[PATH_MAX];

	normalize(normalized, path, strlen(path));
	memcpy(found, normalized, PATH_MAX);
	for (size_t i = 0; i < map_count; i++)
		if (apply_map(found, normalized, maps[i]) && access(found, F_OK) == 0)
			return;

	/* The original path is tried first, since ".." after a symbolic link differs from the normalized path. */
	char *real = realpath(path, NULL);

	if (real || access(normalized, F_OK) == 0)
		text_print(found, PATH_MAX, "%s", real ? real : normalized);
	free(real);
}

/* As for a compiler, a line ends at LF, CRLF or a lone CR. */
static bool ends_line(const char *bytes, size_t at, size_t size)
{
	return at + 1 == size || bytes[at] == '\n' || (bytes[at] == '\r' && bytes[at + 1] != '\n');
}

static bool index_lines(struct source_file *source, size_t size)
{
	size_t count = 0;

	for (size_t at = 0; at < size; at++)
		count += ends_line(source->bytes, at, size);
	source->line_starts = calloc(count + 1, sizeof(*source->line_starts));
	if (!source->line_starts)
		return false;
	if (text_starts_with(source->bytes, BYTE_ORDER_MARK))
		source->line_starts[0] = strlen(BYTE_ORDER_MARK);
	for (size_t at = 0; at < size; at++)
		if (ends_line(source->bytes, at, size))
			source->line_starts[++source->line_count] = at + 1;
	return true;
}

const char *source_file_load(struct source_file *source, const char *path, const char *const *maps, size_t map_count)
{
	struct stat status;

	*source = (struct source_file){ 0 };
	find_file(source->path, path, maps, map_count);
	if (stat(source->path, &status) != 0)
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "it is not a regular file";
	if (status.st_size > FILE_BYTES_MAX)
		return "it is larger than 64 MiB";
	source->modified_ns = timespec_to_ns(status.st_mtim);

	FILE *stream = fopen(source->path, "rbe");

	if (!stream)
		return strerror(errno);
	source->bytes = calloc(status.st_size + 1, 1);

	bool loaded = source->bytes && index_lines(source, fread(source->bytes, 1, status.st_size, stream));

	fclose(stream);
	return loaded ? NULL : strerror(ENOMEM);
}

void source_file_finish(struct source_file *source)
{
	free(source->bytes);
	free(source->line_starts);
}

bool source_file_add_line(const struct source_file *source, uint32_t line, struct text *text)
{
	if (line == 0 || line > source->line_count)
		return false;

	const char *at = source->bytes + source->line_starts[line - 1], *end = source->bytes + source->line_starts[line];
	char buffer[SOURCE_LINE_BYTES - sizeof("…")], plain[sizeof(buffer)];
	struct text expanded = TEXT_ON(buffer), shown = TEXT_ON(plain);

	while (end > at && end[-1] && strchr(" \t\f\r\n", end[-1]))
		end--;
	for (size_t column = 0; at < end && !expanded.cut;) {
		const char *start = at;
		size_t width = *at == '\t' ? TAB_COLUMNS - column % TAB_COLUMNS : 1;

		if (*at == '\t' || *at == '\0') {
			text_format(&expanded, "%*s", (int)width, *at++ ? "" : "\uFFFD");
		} else {
			text_next_character(&at);
			text_add_bytes(&expanded, start, at - start);
		}
		column += width;
	}
	text_add_plain(&shown, buffer);
	text_format(text, "%s%s", plain, expanded.cut || shown.cut ? "…" : "");
	return true;
}
