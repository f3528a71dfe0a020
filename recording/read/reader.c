#include "recording/read/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recording/read/decode.h"
#include "recording/read/recovery.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
/* After a normal exit, the last summary is within this many bytes of the file's end. */
#define TAIL_BYTES ((off_t)EVENT_BYTES)
/* recovered.json and zones.json are overwritten in place, so a read that overlaps a write is retried. */
#define RECOVERED_READS_MAX 3

struct reader {
	FILE *file;
	struct text *problem;
	bool failed;
	json_t *start, *event;
	json_t *latest; /* The last event of each kind that kind_of knows, by that kind. */
	bool has_recovered;
	json_t *unlogged; /* Recovered events, which are returned after those of the file. */
	uint64_t line_number;
	struct damage damage;
	bool last_line_bad; /* A bad line counts as damage only if another line follows it. */
	char path[PATH_MAX];
	char *line;
	size_t line_bytes;
};

static PRINTF_LIKE(2) void fail(struct reader *reader, const char *format, ...)
{
	text_add_plain(reader->problem, reader->path);
	TEXT_FORMAT_ARGUMENTS(reader->problem, format);
	reader->failed = true;
}

/* Without O_NONBLOCK, a pipe in a file's place would hang the open. */
FILE *reader_open_regular(const char *path)
{
	int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct stat status;

	if (descriptor < 0)
		return NULL;
	errno = EINVAL;

	FILE *file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? fdopen(descriptor, "r") : NULL;

	if (!file)
		close(descriptor);
	return file;
}

static bool read_line(struct reader *reader)
{
	int byte;

	reader->line_bytes = 0;
	reader->line_number++;
	while ((byte = getc_unlocked(reader->file)) != EOF && byte != '\n') {
		if (reader->line_bytes == EVENT_LINE_BYTES_MAX) {
			fail(reader, " has a line of over %zu MiB, the limit for one event", EVENT_LINE_BYTES_MAX >> 20);
			return false;
		}
		reader->line[reader->line_bytes++] = (char)byte;
	}
	reader->line[reader->line_bytes] = '\0';
	if (ferror(reader->file))
		fail(reader, " cannot be read: %s", strerror(errno));
	return !reader->failed && (byte != EOF || reader->line_bytes > 0);
}

/* Parses the next line that is not blank. Sets `*event` to NULL if the line is not an event. */
static bool parse_line(struct reader *reader, json_t **event)
{
	while (!reader->failed && read_line(reader)) {
		size_t skipped = strncmp(reader->line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;

		skipped += strspn(reader->line + skipped, " \t\r");
		if (skipped == reader->line_bytes)
			continue;
		*event = json_loadb(reader->line + skipped, reader->line_bytes - skipped, JSON_ALLOW_NUL, NULL);
		if (!json_is_string(json_object_get(*event, "type"))) {
			json_decref(*event);
			*event = NULL;
		}
		return true;
	}
	return false;
}

/* Returns the type of an event whose latest instance is needed, or the scope of such a summary; otherwise "". */
static const char *kind_of(const json_t *event)
{
	static const char *const types[] = { "slow", "episode", "map", "zones" }, *const scopes[] = { "run", "segment" };
	const char *type = decode_string(event, "type"), *scope = decode_string(event, "scope");

	if (event_is(event, "summary"))
		return text_is_one_of(scope, scopes, COUNT_OF(scopes)) ? scope : "";
	return text_is_one_of(type, types, COUNT_OF(types)) ? type : "";
}

static void read_start(struct reader *reader)
{
	if (!parse_line(reader, &reader->start)) {
		if (!reader->failed)
			fail(reader, " is empty, so it is no recording");
		return;
	}

	double format = decode_number(reader->start, "format");

	if (!event_is(reader->start, "start") || format < 1)
		fail(reader, " is no recording: its first line is not a `start` event with a `format`");
	else if (format > RECORDING_FORMAT)
		fail(reader, " has format %g, and this Culprit reads up to format %d; a newer one is needed", format,
		     RECORDING_FORMAT);
}

struct reader *reader_create(const char *path, struct text *problem)
{
	struct reader *reader = calloc(1, sizeof(*reader));
	struct stat status;

	if (!reader || !(reader->line = malloc(EVENT_LINE_BYTES_MAX + 1))) {
		text_add(problem, "out of memory");
		free(reader);
		return NULL;
	}

	reader->problem = problem;
	reader->latest = json_object();
	TEXT_PRINT(reader->path, "%s%s", path, stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? "/" EVENTS_FILE : "");
	reader->file = reader_open_regular(reader->path);
	if (reader->file)
		read_start(reader);
	else
		fail(reader, " cannot be read: %s", errno == EINVAL ? "it is not a regular file" : strerror(errno));
	if (!reader->failed)
		return reader;
	reader_destroy(reader);
	return NULL;
}

void reader_destroy(struct reader *reader)
{
	if (!reader)
		return;
	if (reader->file)
		fclose(reader->file);
	json_decref(reader->start);
	json_decref(reader->event);
	json_decref(reader->latest);
	json_decref(reader->unlogged);
	free(reader->line);
	free(reader);
}

json_t *reader_start(const struct reader *reader)
{
	return reader->start;
}

bool reader_failed(const struct reader *reader)
{
	return reader->failed;
}

struct damage reader_damage(const struct reader *reader)
{
	return reader->damage;
}

/* Makes the path of a file beside events.jsonl. Returns false if the events file was renamed, since its neighbours may
 * then belong to another run. */
static bool find_beside(const struct reader *reader, const char *file, struct text *path)
{
	const char *name = basename(reader->path);

	text_add_bytes(path, reader->path, name - reader->path);
	text_add(path, file);
	return strcmp(name, EVENTS_FILE) == 0;
}

static json_t *load_overwritten(struct reader *reader, const char *name, const char *kind)
{
	char buffer[PATH_MAX + NAME_MAX];
	struct text path = TEXT_ON(buffer);
	FILE *file;

	if (!find_beside(reader, name, &path))
		return NULL;
	for (int i = 0; i < RECOVERED_READS_MAX && (file = reader_open_regular(buffer)); i++) {
		json_t *event =
			json_loadb(reader->line, fread(reader->line, 1, EVENT_LINE_BYTES_MAX, file), JSON_ALLOW_NUL, NULL);

		fclose(file);
		if (strcmp(kind_of(event), kind) == 0)
			return event;
		json_decref(event);
	}
	return NULL;
}

json_t *summary_later(json_t *first, json_t *second)
{
	if (!first || !second)
		return first ? first : second;
	if (decode_is(first, "reason", "exit"))
		return first;
	if (decode_is(second, "reason", "exit"))
		return second;
	return decode_number(second, "t") > decode_number(first, "t") ? second : first;
}

static void note_latest(struct reader *reader, json_t *event)
{
	if (*kind_of(event) && json_object_set(reader->latest, kind_of(event), event) != 0)
		fail(reader, " cannot be read: out of memory");
}

/* recovered.json is used even if a logged summary has the same time, since only it lists the open events. */
static void recover(struct reader *reader)
{
	char buffer[PATH_MAX + NAME_MAX];
	struct text flight_path = TEXT_ON(buffer);
	json_t *logged = reader_summary(reader), *recovered = load_overwritten(reader, RECOVERED_FILE, "run");

	reader->has_recovered = true;
	if (recovered && summary_later(recovered, logged) == recovered && find_beside(reader, FLIGHT_FILE, &flight_path)) {
		reader->unlogged = recovery_complete(recovered, buffer, reader->latest);
		if (summary_later(logged, recovered) == recovered ||
		    decode_count(recovered, "frames") > decode_count(logged, "frames"))
			note_latest(reader, recovered);
	}
	json_decref(recovered);
}

json_t *reader_next(struct reader *reader)
{
	json_decref(reader->event);
	reader->event = NULL;
	while (!reader->event && !reader->has_recovered && parse_line(reader, &reader->event)) {
		reader->damage.lines += reader->last_line_bad;
		reader->last_line_bad = !reader->event;
		if (reader->last_line_bad && reader->damage.lines == 0)
			reader->damage.first_line = reader->line_number;
	}
	note_latest(reader, reader->event);
	if (reader->event || reader->failed)
		return reader->event;
	if (!reader->has_recovered)
		recover(reader);
	reader->event = json_incref(json_array_get(reader->unlogged, 0));
	json_array_remove(reader->unlogged, 0);
	return reader->event;
}

json_t *reader_summary(const struct reader *reader)
{
	return json_object_get(reader->latest, "run");
}

json_t *reader_zones(struct reader *reader)
{
	json_t *overwritten = load_overwritten(reader, ZONES_FILE, "zones");

	note_latest(reader, summary_later(json_object_get(reader->latest, "zones"), overwritten));
	json_decref(overwritten);
	return json_object_get(reader->latest, "zones");
}

static json_t *summary_from_here(struct reader *reader)
{
	while (reader_next(reader)) {
	}
	return reader_summary(reader);
}

json_t *reader_seek_summary(struct reader *reader)
{
	/* Where the file is shorter than the tail, the seek fails and leaves the position alone. */
	bool skipped = fseeko(reader->file, -TAIL_BYTES, SEEK_END) == 0;
	json_t *summary = summary_from_here(reader);

	if (summary || !skipped || fseeko(reader->file, 0, SEEK_SET) != 0)
		return summary;
	reader->has_recovered = false;
	return summary_from_here(reader);
}
