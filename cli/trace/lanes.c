#include "cli/trace/lanes.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "cli/trace/trace_output.h"
#include "core/frames/spans.h"
#include "recording/read/decode.h"

#define PENDING_SPANS 65536
#define DEPTH_MAX 256
#define QUEUES_MAX 1024
/* A start and a length are each rounded to the microsecond, so ends may be off by this much. */
#define ROUNDING_US 2

struct pending_span {
	int64_t from_us, to_us;
	struct track track;
	int32_t level; /* Of two spans with the same ends, the one with the lower level is the parent. */
	char name[SPAN_NAME_BYTES];
};

void lanes_init(struct lanes *lanes, FILE *stream, struct range range)
{
	*lanes = (struct lanes){ stream, range, .write_at_count = PENDING_SPANS, .named = json_object(),
		                     .depths = json_object() };
}

static void name_once(struct lanes *lanes, struct track track, const char *name)
{
	char key[16];

	snprintf(key, sizeof(key), "%d", track.id);
	if (json_object_get(lanes->named, key))
		return;
	json_object_set_new(lanes->named, key, json_true());
	trace_name_track(lanes->stream, track, name);
}

static int32_t id_of(const json_t *object, const char *key, int32_t limit)
{
	return CLAMP(decode_integer(object, key), 0, limit - 1);
}

static struct track thread_track(const json_t *object)
{
	return (struct track){ GROUP_THREADS, id_of(object, "tid", TRACK_ID_FIRST) };
}

static struct track queue_track(struct lanes *lanes, const json_t *span)
{
	int32_t queue = id_of(span, "queue", QUEUES_MAX);
	struct track track = { GROUP_GPU, 2 * TRACK_ID_FIRST + queue };
	char name[32];

	snprintf(name, sizeof(name), "Queue %d", queue);
	name_once(lanes, track, name);
	return track;
}

void lanes_add_thread(struct lanes *lanes, const json_t *thread)
{
	const char *name = json_string_value(json_object_get(thread, "name"));

	if (name)
		name_once(lanes, thread_track(thread), name);
}

void lanes_add_tree(struct lanes *lanes, const json_t *zones)
{
	JSON_EACH (zone, zones) {
		const json_t *path = json_object_get(zone, "path");
		const char *whole = json_string_value(json_array_get(path, json_array_size(path) - 1));
		char name[SPAN_NAME_BYTES];

		TEXT_COPY_PLAIN(name, whole ? whole : "");
		if (!json_object_get(lanes->depths, name))
			json_object_set_new(lanes->depths, name, json_integer((json_int_t)json_array_size(path)));
	}
}

static int32_t level_of(const struct lanes *lanes, const char *kind, const char *name)
{
	if (strcmp(kind, "batch") == 0)
		return -1;
	return strcmp(kind, "call") == 0 ? DEPTH_MAX : id_of(lanes->depths, name, DEPTH_MAX);
}

void lanes_add_span(struct lanes *lanes, const json_t *span)
{
	const char *kind = json_string_value(json_object_get(span, "kind"));
	const char *name = json_string_value(json_object_get(span, "name"));
	double from_s = decode_number(span, "t");
	double to_s = from_s + decode_number(span, "ms") / 1000;

	if (!kind || to_s < MAX(from_s, lanes->range.from_s) || from_s > lanes->range.to_s)
		return;
	if (!ARRAY_RESERVE(lanes->spans, lanes->capacity, lanes->count + 1)) {
		lanes->failed = true;
		return;
	}

	struct pending_span *pending = &lanes->spans[lanes->count++];

	pending->from_us = trace_us(from_s);
	pending->to_us = trace_us(to_s);
	pending->track = json_object_get(span, "queue") ? queue_track(lanes, span) : thread_track(span);
	TEXT_COPY_PLAIN(pending->name, name ? name : kind);
	pending->level = level_of(lanes, kind, pending->name);
}

/* Orders by track, and then puts parents before their children. */
static int compare_spans(const void *left, const void *right)
{
	const struct pending_span *a = left, *b = right;

	if (a->track.id != b->track.id)
		return a->track.id < b->track.id ? -1 : 1;
	if (a->from_us != b->from_us)
		return a->from_us < b->from_us ? -1 : 1;
	if (a->to_us != b->to_us)
		return a->to_us > b->to_us ? -1 : 1;
	return a->level != b->level ? a->level - b->level : strcmp(a->name, b->name);
}

/* The spans must be sorted, and all of one track. */
static void write_nested(struct lanes *lanes, const struct pending_span *spans, size_t count)
{
	int64_t open_ends_us[DEPTH_MAX], from_us = 0;
	size_t depth = 0;

	for (size_t i = 0; i < count; i++) {
		const struct pending_span *span = &spans[i];

		if (i > 0 && compare_spans(span, &spans[i - 1]) == 0)
			continue;
		from_us = MAX(from_us, span->from_us);
		while (depth > 0 && open_ends_us[depth - 1] <= MIN(from_us + ROUNDING_US, MAX(span->to_us - 1, from_us))) {
			depth--;
			from_us = MAX(from_us, open_ends_us[depth]);
		}

		int64_t to_us = MAX(span->to_us, from_us), limit_us = depth > 0 ? open_ends_us[depth - 1] : to_us;

		if (to_us > limit_us + ROUNDING_US || depth == DEPTH_MAX) {
			trace_async_slice(lanes->stream, span->track, span->name, span->from_us, span->to_us, ++lanes->async_count);
			continue;
		}
		open_ends_us[depth] = MIN(to_us, limit_us);
		trace_slice(lanes->stream, span->track, span->name, from_us, open_ends_us[depth++], NULL);
	}
}

/* Writes the spans that end before `at_us`. Spans that touch or overlap are written together or not at all. */
static void write_before(struct lanes *lanes, int64_t at_us)
{
	size_t kept = 0;

	if (lanes->count > 0)
		qsort(lanes->spans, lanes->count, sizeof(*lanes->spans), compare_spans);
	for (size_t first = 0, count; first < lanes->count; first += count) {
		const struct pending_span *group = &lanes->spans[first];
		int64_t end_us = group->to_us;

		for (count = 1;
		     first + count < lanes->count && group[count].track.id == group->track.id && group[count].from_us <= end_us;
		     count++)
			end_us = MAX(end_us, group[count].to_us);
		if (end_us < at_us) {
			write_nested(lanes, group, count);
		} else {
			memmove(&lanes->spans[kept], group, count * sizeof(*group));
			kept += count;
		}
	}
	lanes->count = kept;
}

void lanes_flush_before(struct lanes *lanes, int64_t at_us)
{
	if (lanes->count < lanes->write_at_count)
		return;
	write_before(lanes, at_us);
	lanes->write_at_count = 2 * lanes->count + PENDING_SPANS;
}

bool lanes_finish(struct lanes *lanes)
{
	write_before(lanes, INT64_MAX);
	json_decref(lanes->named);
	json_decref(lanes->depths);
	free(lanes->spans);
	return !lanes->failed;
}
