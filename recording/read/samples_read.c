#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/sorted.h"
#include "base/units.h"
#include "recording/read/reader.h"
#include "recording/read/samples_fields.h"
#include "recording/samples_format.h"

/* The most nodes, threads, frame rows or zone intervals. It bounds the memory that a damaged file can take. */
#define ITEMS_MAX (UINT32_C(1) << 22)
#define MODULES_MAX 65536

struct loader {
	struct samples *samples;
	uint8_t *depths; /* The stack depth of each node. */
	bool is_out_of_memory;
};

#define MAKE_ROOM(loader, array, count) (!((loader)->is_out_of_memory |= !ARRAY_EXTEND(array, count)))

static bool is_next(struct fields *fields, uint32_t last, uint32_t most)
{
	return fields_number(fields, most) == last + 1 || fields_damaged(fields);
}

static void load_sampling(struct samples *samples, struct fields *fields)
{
	struct sampling sampling;

	sampling.kind = (enum sampler_kind)fields_number(fields, SAMPLER_NONE);
	sampling.period_ns = (int64_t)fields_number(fields, 10 * NS_PER_S);
	sampling.cpu_events = fields_number(fields, (1 << CPU_EVENT_COUNT) - 1) | samples->sampling.cpu_events;
	fields_plain(fields, sampling.no_events_because, sizeof(sampling.no_events_because));
	if (sampling.cpu_events)
		sampling.no_events_because[0] = '\0';
	if (!fields->is_damaged)
		samples->sampling = sampling;
}

/* A module, a node or a zone with a bad field is kept without it, so that the later ones keep their numbers. */
static void load_module(struct loader *loader, struct fields *fields)
{
	struct samples *samples = loader->samples;
	char path[PATH_MAX];

	if (!is_next(fields, samples->last_module, MODULES_MAX) ||
	    !MAKE_ROOM(loader, samples->modules, samples->last_module + 1))
		return;

	struct code_module *module = &samples->modules[++samples->last_module];

	path[fields_bytes(fields, path, sizeof(path) - 1)] = '\0';
	*module = (struct code_module){ .path = strdup(path) };
	loader->is_out_of_memory = !module->path;
	module->build_id_bytes = fields_bytes(fields, module->build_id, sizeof(module->build_id));
	module->file_bytes = fields_number(fields, UINT64_MAX);
	module->modified_ns = fields_signed(fields);
}

static void load_nodes(struct loader *loader, struct fields *fields)
{
	struct samples *samples = loader->samples;

	if (!is_next(fields, samples->last_node, ITEMS_MAX))
		return;
	while (fields->at < fields->end && MAKE_ROOM(loader, samples->nodes, samples->last_node + 1) &&
	       MAKE_ROOM(loader, loader->depths, samples->last_node + 1)) {
		uint32_t back = fields_number(fields, samples->last_node), number = ++samples->last_node;
		struct stack_node *node = &samples->nodes[number];

		*node = (struct stack_node){ .caller = back ? number - back : 0 };
		if (loader->depths[node->caller] == STACK_DEPTH_MAX)
			node->caller = fields_damaged(fields);
		loader->depths[number] = loader->depths[node->caller] + 1;
		node->module = fields_number(fields, samples->last_module);
		node->function = node->address = fields_number(fields, UINT64_MAX);
	}
}

static void load_zone(struct loader *loader, struct fields *fields)
{
	struct samples *samples = loader->samples;

	if (!is_next(fields, samples->last_zone, ZONES_MAX) || !MAKE_ROOM(loader, samples->zones, samples->last_zone + 1))
		return;

	struct sampled_zone *zone = &samples->zones[samples->last_zone + 1];

	zone->parent = fields_number(fields, samples->last_zone++);
	fields_plain(fields, zone->name, sizeof(zone->name));
}

static void load_thread(struct loader *loader, struct fields *fields)
{
	struct samples *samples = loader->samples;
	struct thread_name thread = { .tid = (int32_t)fields_number(fields, INT32_MAX) };

	fields_plain(fields, thread.name, sizeof(thread.name));
	if (!fields->is_damaged && samples->thread_count < ITEMS_MAX &&
	    MAKE_ROOM(loader, samples->threads, samples->thread_count))
		samples->threads[samples->thread_count++] = thread;
}

static void load_frames(struct loader *loader, struct fields *fields)
{
	struct samples *samples = loader->samples;
	struct sampled_frames frames = { .first = fields_number(fields, INT64_MAX) };

	frames.count = fields_number(fields, UINT32_MAX);
	frames.start_t_ns = fields_ns(fields);
	frames.end_t_ns = frames.start_t_ns + fields_ns(fields);
	frames.is_slow = fields_number(fields, 1);
	if (samples->frames_count == ITEMS_MAX ||
	    (samples->frames_count && frames.first <= samples->frames[samples->frames_count - 1].first))
		fields_damaged(fields);
	if (fields->is_damaged || !MAKE_ROOM(loader, samples->frames, samples->frames_count))
		return;
	samples->frames[samples->frames_count++] = frames;
	*(frames.is_slow ? &samples->slow_frames : &samples->ordinary_frames) += frames.count;
}

static void load_self_span(struct loader *loader, struct fields *fields)
{
	struct samples *samples = loader->samples;
	struct late_self_span self_span = { .tid = (int32_t)fields_number(fields, INT32_MAX) };

	self_span.zone = fields_number(fields, samples->last_zone);
	self_span.start_t_ns = fields_ns(fields);
	self_span.end_t_ns = self_span.start_t_ns + fields_ns(fields);
	if (!fields->is_damaged && samples->self_span_count < ITEMS_MAX &&
	    MAKE_ROOM(loader, samples->self_spans, samples->self_span_count))
		samples->self_spans[samples->self_span_count++] = self_span;
}

static void count_samples(struct samples *samples, struct fields *fields)
{
	struct placed_sample sample = { 0 };
	uint64_t count = 0;

	for (; fields->at < fields->end; count++)
		fields_sample(samples, fields, &sample);
	if (!fields->is_damaged)
		samples->sample_count += count;
}

static void load_record(struct loader *loader, unsigned kind, struct fields *fields)
{
	struct samples *samples = loader->samples;

	switch (kind) {
	case RECORD_SAMPLING:
		load_sampling(samples, fields);
		break;
	case RECORD_MODULE:
		load_module(loader, fields);
		break;
	case RECORD_NODES:
		load_nodes(loader, fields);
		break;
	case RECORD_ZONE:
		load_zone(loader, fields);
		break;
	case RECORD_THREAD:
		load_thread(loader, fields);
		break;
	case RECORD_FRAMES:
		load_frames(loader, fields);
		break;
	case RECORD_SAMPLES:
		count_samples(samples, fields);
		break;
	case RECORD_SELF_SPAN:
		load_self_span(loader, fields);
		break;
	case RECORD_CAUSES:
		if (!samples->causes.count)
			samples->causes = cause_map_from_names(fields->at, (fields->end - fields->at) / CAUSE_NAME_BYTES);
		break;
	case RECORD_LOST:
		samples->lost += fields_number(fields, UINT32_MAX);
		break;
	case RECORD_LIMIT:
		samples->lacks_ordinary = true;
		samples->lacks_end |= fields_number(fields, LIMIT_ALL) == LIMIT_ALL;
		break;
	default:
		break;
	}
}

/* Returns the end of the record that starts at `at`, or 0 if the record is incomplete. */
static size_t record_end(const struct samples *samples, size_t at)
{
	if (at + RECORD_HEAD_BYTES > samples->packed_bytes)
		return 0;

	size_t end = at + RECORD_HEAD_BYTES + samples->packed[at + 1] + ((size_t)samples->packed[at + 2] << 8);

	return end <= samples->packed_bytes ? end : 0;
}

static int compare_indexes(const void *left, const void *right, void *threads)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	int32_t order = ((const struct thread_name *)threads)[a].tid - ((const struct thread_name *)threads)[b].tid;

	return order ? order : ORDER_OF(b, a);
}

/* Sorts the threads by tid, and keeps only each thread's last name. */
static bool sort_threads(struct samples *samples)
{
	size_t count = samples->thread_count;
	uint32_t *indexes = calloc(count + 1, sizeof(*indexes));
	struct thread_name *sorted = indexes ? calloc(count + 1, sizeof(*sorted)) : NULL;

	if (sorted) {
		size_t kept = 0;

		for (size_t i = 0; i < count; i++)
			indexes[i] = i;
		qsort_r(indexes, count, sizeof(*indexes), compare_indexes, samples->threads);
		for (size_t i = 0; i < count; i++)
			if (!kept || sorted[kept - 1].tid != samples->threads[indexes[i]].tid)
				sorted[kept++] = samples->threads[indexes[i]];
		free(samples->threads);
		samples->threads = sorted;
		samples->thread_count = kept;
	}
	free(indexes);
	return sorted != NULL;
}

static int compare_self_spans(const void *left, const void *right)
{
	const struct late_self_span *a = left, *b = right;

	return a->tid != b->tid ? a->tid - b->tid : ORDER_OF(a->end_t_ns, b->end_t_ns);
}

/* Returns false if out of memory. */
static bool load_records(struct samples *samples)
{
	struct loader loader = { .samples = samples, .depths = calloc(1, 1) };

	samples->modules = calloc(1, sizeof(*samples->modules));
	samples->nodes = calloc(1, sizeof(*samples->nodes));
	samples->zones = calloc(1, sizeof(*samples->zones));
	loader.is_out_of_memory = !loader.depths || !samples->modules || !samples->nodes || !samples->zones;
	for (size_t at = SAMPLES_MAGIC_BYTES, end; !loader.is_out_of_memory && (end = record_end(samples, at)); at = end) {
		struct fields fields = { samples->packed + at + RECORD_HEAD_BYTES, samples->packed + end, false };

		load_record(&loader, samples->packed[at], &fields);
		samples->damaged_records += fields.is_damaged;
		if (fields.is_damaged)
			samples->packed[at] = RECORD_NOTHING;
	}
	free(loader.depths);
	if (samples->self_span_count)
		qsort(samples->self_spans, samples->self_span_count, sizeof(*samples->self_spans), compare_self_spans);
	return !loader.is_out_of_memory && sort_threads(samples);
}

/* Returns why the file cannot be read, or NULL. A file that ends within its magic just has no samples yet. */
static const char *load_file(struct samples *samples, FILE *file)
{
	struct stat status;

	if (fstat(fileno(file), &status) != 0)
		return strerror(errno);
	if (status.st_size > SAMPLES_BYTES_MAX)
		return "it is larger than any that Culprit writes";
	samples->packed = malloc(status.st_size + 1);
	if (!samples->packed)
		return strerror(ENOMEM);
	samples->packed_bytes = fread(samples->packed, 1, status.st_size, file);
	if (ferror(file))
		return strerror(errno);
	if (memcmp(samples->packed, SAMPLES_MAGIC, MIN(samples->packed_bytes, SAMPLES_SIGNATURE_BYTES)) != 0)
		return "it is not a file of Culprit's samples";
	if (memcmp(samples->packed, SAMPLES_MAGIC_OF_FORMAT_1, MIN(samples->packed_bytes, SAMPLES_MAGIC_BYTES)) == 0)
		samples->causes = cause_map_of_format_1();
	else if (memcmp(samples->packed, SAMPLES_MAGIC, MIN(samples->packed_bytes, SAMPLES_MAGIC_BYTES)) != 0)
		return "its format is newer than this version of Culprit";
	return load_records(samples) ? NULL : strerror(ENOMEM);
}

struct samples *samples_load(const char *folder, struct text *problem)
{
	char path_buffer[PATH_MAX + sizeof(SAMPLES_FILE) + 1];

	TEXT_PRINT(path_buffer, "%s/%s", folder, SAMPLES_FILE);

	FILE *file = reader_open_regular(path_buffer);

	if (!file && errno == ENOENT)
		return NULL;

	struct samples *samples = file ? calloc(1, sizeof(*samples)) : NULL;
	const char *reason = samples           ? load_file(samples, file)
	                     : errno == EINVAL ? "it is not a regular file"
	                                       : strerror(errno);

	if (file)
		fclose(file);
	if (!reason)
		return samples;
	text_add_plain(problem, path_buffer);
	text_format(problem, " cannot be read: %s", reason);
	samples_destroy(samples);
	errno = EINVAL;
	return NULL;
}

void samples_destroy(struct samples *samples)
{
	if (!samples)
		return;
	for (uint32_t module = 1; module <= samples->last_module; module++)
		free((char *)samples->modules[module].path);
	free(samples->modules);
	free(samples->nodes);
	free(samples->zones);
	free(samples->threads);
	free(samples->frames);
	free(samples->self_spans);
	free(samples->packed);
	free(samples);
}

static int compare_tid(const void *tid, const void *thread)
{
	int32_t a = *(const int32_t *)tid, b = ((const struct thread_name *)thread)->tid;

	return ORDER_OF(a, b);
}

const char *samples_thread_name(const struct samples *samples, int32_t tid)
{
	const struct thread_name *thread =
		bsearch(&tid, samples->threads, samples->thread_count, sizeof(*thread), compare_tid);

	return thread ? thread->name : "";
}

/* Fills in the zone and the frame, where they were recorded only after the sample was written. */
static void fill_late_fields(const struct samples *samples, struct placed_sample *sample)
{
	int64_t t_ns = sample->t_ns + (sample->doing == CAUSE_CPU ? 0 : sample->length_ns / 2);
	const struct late_self_span *self_spans = samples->self_spans;
	const struct sampled_frames *frames = samples->frames;
	size_t at;

	SORTED_SEARCH(at, samples->self_span_count,
	              self_spans[at].tid > sample->tid ||
	                  (self_spans[at].tid == sample->tid && self_spans[at].end_t_ns > t_ns));
	if (at < samples->self_span_count && self_spans[at].tid == sample->tid && self_spans[at].start_t_ns <= t_ns)
		sample->zone = self_spans[at].zone;
	if (sample->frame)
		return;
	SORTED_SEARCH(at, samples->frames_count, frames[at].end_t_ns > t_ns);
	if (at < samples->frames_count && frames[at].count == 1 && frames[at].start_t_ns <= t_ns) {
		sample->frame = frames[at].first;
		sample->in_slow_frame = frames[at].is_slow;
	}
}

const struct placed_sample *samples_next(const struct samples *samples, struct samples_cursor *cursor)
{
	while (cursor->at == cursor->record_end) {
		size_t at = MAX(cursor->at, SAMPLES_MAGIC_BYTES), end = record_end(samples, at);

		if (!end)
			return NULL;
		*cursor = (struct samples_cursor){ .at = samples->packed[at] == RECORD_SAMPLES ? at + RECORD_HEAD_BYTES : end,
			                               .record_end = end };
	}

	struct fields fields = { samples->packed + cursor->at, samples->packed + cursor->record_end, false };

	fields_sample(samples, &fields, &cursor->as_written);
	cursor->sample = cursor->as_written;
	fill_late_fields(samples, &cursor->sample);
	cursor->at = fields.at - samples->packed;
	return &cursor->sample;
}
