#include "fonts/truetype.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/thread.h"

/* The zeros that follow a file in memory. The 16-bit counts and offsets of a table or an outline add up to less than
 * this, so only 32-bit offsets need checking. Pages that are never touched take no memory. */
#define PADDING_BYTES ((size_t)1 << 20)
/* Ends the recursion of a composite glyph that includes itself. */
#define COMPONENTS_MAX 32

#define READ_TIMEOUT_S 5

#define QUOTED(number) #number
#define AS_TEXT(macro) QUOTED(macro)

static const char damaged[] = "it is cut short or damaged";

/* The file is copied and not mapped. A mapping would raise SIGBUS in the game if the file were rewritten. */
static const char *read_open_file(int descriptor, struct truetype_span *file)
{
	struct stat status;

	if (fstat(descriptor, &status) != 0)
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file";
	if (status.st_size == 0)
		return "it is empty";
	if (status.st_size > TRUETYPE_MAX_MIB << 20)
		return "it is larger than " AS_TEXT(TRUETYPE_MAX_MIB) " MiB";

	size_t bytes = status.st_size;
	uint8_t *data = mmap(NULL, bytes + PADDING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (data == MAP_FAILED)
		return strerror(errno);
	*file = (struct truetype_span){ data, bytes };
	for (size_t done = 0; done < bytes;) {
		ssize_t count = read(descriptor, data + done, bytes - done);

		if (count <= 0)
			return count < 0 ? strerror(errno) : damaged;
		done += count;
	}
	return NULL;
}

/* A read from a hung mount outlasts its caller. The caller or the reading thread frees this, whichever finishes
 * last. */
struct read_request {
	atomic_flag one_is_done;
	struct truetype_span file;
	const char *problem;
	char path[];
};

static void release_request(struct read_request *request)
{
	if (!atomic_flag_test_and_set(&request->one_is_done))
		return;
	truetype_free(request->file);
	free(request);
}

static void read_path(void *context)
{
	struct read_request *request = context;
	int descriptor = open(request->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	request->problem = descriptor < 0 ? strerror(errno) : read_open_file(descriptor, &request->file);
	if (descriptor >= 0)
		close(descriptor);
	release_request(request);
}

const char *truetype_read(const char *path, struct truetype_span *file)
{
	size_t path_bytes = strlen(path) + 1;
	struct read_request *request = calloc(1, sizeof(*request) + path_bytes);

	*file = (struct truetype_span){ 0 };
	if (!request)
		return "out of memory";
	memcpy(request->path, path, path_bytes);

	/* The file is read with a separate descriptor table, since the game may close and reuse any descriptor it
	 * shares. */
	int error = thread_run_apart(read_path, request, READ_TIMEOUT_S);

	if (error == ETIMEDOUT) {
		release_request(request);
		return "its disk has not answered in " AS_TEXT(READ_TIMEOUT_S) " s";
	}

	const char *problem = error ? strerror(error) : request->problem;

	if (problem)
		truetype_free(request->file);
	else
		*file = request->file;
	free(request);
	return problem;
}

void truetype_free(struct truetype_span file)
{
	if (file.data)
		munmap((void *)file.data, file.bytes + PADDING_BYTES);
}

static bool in_bounds(struct truetype_span span, uint64_t at, uint64_t bytes)
{
	return at + bytes <= span.bytes;
}

/* Returns 0 past the end of the span. */
static uint32_t read_16(struct truetype_span span, uint64_t at)
{
	return in_bounds(span, at, 2) ? (uint32_t)span.data[at] << 8 | span.data[at + 1] : 0;
}

static uint32_t read_32(struct truetype_span span, uint64_t at)
{
	return read_16(span, at) << 16 | read_16(span, at + 2);
}

static bool has_tag(struct truetype_span span, uint64_t at, const char *tag)
{
	return in_bounds(span, at, 4) && memcmp(span.data + at, tag, 4) == 0;
}

static uint32_t table_count(const struct truetype *font)
{
	return read_16(font->file, font->start + UINT64_C(4));
}

static uint64_t table_record(const struct truetype *font, uint64_t index)
{
	return font->start + UINT64_C(12) + 16 * index;
}

static bool directory_is_valid(const struct truetype *font)
{
	for (uint32_t i = 0; i < table_count(font); i++) {
		uint64_t record = table_record(font, i);
		uint32_t at = read_32(font->file, record + 8), bytes = read_32(font->file, record + 12);

		/* stb_truetype treats a table at offset 0 as missing. */
		if (!in_bounds(font->file, record, 16) || !in_bounds(font->file, at, bytes) || (at == 0 && bytes > 0))
			return false;
	}
	return table_count(font) > 0;
}

/* Returns an empty span if the font has no such table. */
static struct truetype_span find_table(const struct truetype *font, const char *tag)
{
	for (uint32_t i = 0; i < table_count(font); i++) {
		uint64_t record = table_record(font, i);

		if (has_tag(font->file, record, tag))
			return (struct truetype_span){ font->file.data + read_32(font->file, record + 8),
				                           read_32(font->file, record + 12) };
	}
	return (struct truetype_span){ 0 };
}

static bool character_map_is_valid(struct truetype_span cmap)
{
	uint32_t count = read_16(cmap, 2);

	for (uint32_t i = 0; i < count; i++) {
		uint64_t at = read_32(cmap, 8 + 8 * i);
		uint32_t format = read_16(cmap, at);

		if (!in_bounds(cmap, 4 + 8 * i, 8) || !in_bounds(cmap, at, 6))
			return false;
		if ((format == 12 || format == 13) && !in_bounds(cmap, at + 16, UINT64_C(12) * read_32(cmap, at + 12)))
			return false;
	}
	return count > 0;
}

const char *truetype_init(struct truetype *font, struct truetype_span file)
{
	*font = (struct truetype){ .file = file, .start = has_tag(file, 0, "ttcf") ? read_32(file, 12) : 0 };
	if (has_tag(file, font->start, "OTTO"))
		return "it has PostScript outlines, and TrueType ones (.ttf) are needed";
	if (!has_tag(file, font->start, "\0\1\0\0") && !has_tag(file, font->start, "true"))
		return "it is not a TrueType font";
	if (!directory_is_valid(font))
		return damaged;

	struct truetype_span head = find_table(font, "head");
	uint32_t metric_count = read_16(find_table(font, "hhea"), 34);

	font->loca = find_table(font, "loca");
	font->glyf = find_table(font, "glyf");
	font->glyph_count = read_16(find_table(font, "maxp"), 4);
	font->long_offsets = read_16(head, 50) == 1;
	if (font->glyf.bytes == 0)
		return "it has no outlines";

	bool is_valid = in_bounds(head, 0, 54) && read_16(head, 50) <= 1 && metric_count > 0 &&
	                in_bounds(find_table(font, "hmtx"), 0, 4 * metric_count) &&
	                in_bounds(font->loca, 0, (font->glyph_count + 1) * (font->long_offsets ? 4 : 2)) &&
	                character_map_is_valid(find_table(font, "cmap"));

	return is_valid ? NULL : damaged;
}

static uint32_t outline_offset(const struct truetype *font, uint32_t glyph)
{
	return font->long_offsets ? read_32(font->loca, 4 * glyph) : 2 * read_16(font->loca, 2 * glyph);
}

/* stb_truetype sizes its buffer by the last contour's end, and overruns it if the ends are out of order. */
static bool contours_are_valid(struct truetype_span outline, uint32_t count)
{
	for (uint32_t i = 1; i < count; i++)
		if (read_16(outline, 10 + 2 * i) <= read_16(outline, 8 + 2 * i))
			return false;
	return in_bounds(outline, 10, 2 * count);
}

static bool outline_is_valid(const struct truetype *font, uint32_t glyph, int *components_left)
{
	enum {
		WIDE_OFFSETS = 1 << 0,
		PLACED_BY_OFFSETS = 1 << 1,
		ONE_SCALE = 1 << 3,
		MORE = 1 << 5,
		TWO_SCALES = 1 << 6,
		MATRIX = 1 << 7,
	};

	if (glyph >= font->glyph_count || --*components_left < 0)
		return false;

	uint32_t start = outline_offset(font, glyph), end = outline_offset(font, glyph + 1);

	if (start == end)
		return true;
	if (start > end || end > font->glyf.bytes)
		return false;

	struct truetype_span outline = { font->glyf.data + start, end - start };
	uint32_t contours = read_16(outline, 0);

	if (contours <= INT16_MAX)
		return contours_are_valid(outline, contours);
	for (uint32_t at = 10, flags = MORE; flags & MORE;) {
		flags = read_16(outline, at);
		if (!(flags & PLACED_BY_OFFSETS) || !outline_is_valid(font, read_16(outline, at + 2), components_left))
			return false;
		at += (flags & WIDE_OFFSETS) ? 8 : 6;
		at += (flags & ONE_SCALE) ? 2 : (flags & TWO_SCALES) ? 4 : (flags & MATRIX) ? 8 : 0;
		if (at > outline.bytes)
			return false;
	}
	return true;
}

bool truetype_glyph_is_valid(const struct truetype *font, uint32_t glyph)
{
	int components_left = COMPONENTS_MAX;

	return outline_is_valid(font, glyph, &components_left);
}
