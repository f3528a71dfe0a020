#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/units.h"
#include "recording/format.h"
#include "recording/samples.h"
#include "recording/samples_format.h"
#include "recording/write/outfile.h"

#define BUFFER_BYTES UINT16_MAX
/* Extra buffer space for the names of threads and zones that arrive while the disk is full. */
#define PAUSED_BYTES ((size_t)256 * 1024)
/* Damage loses a whole record, so records are kept small. */
#define RECORD_FULL_BYTES 4096
/* The largest single item in a record is a module. */
#define ITEM_BYTES_MAX (PATH_MAX + 256)

struct samples_writer {
	struct outfile file;
	enum samples_limit limit;
	bool is_paused;
	uint32_t last_module, last_node, last_zone;
	/* The open record, which is the last one in the buffer. */
	enum record_kind kind;
	size_t record_at;
	struct placed_sample last_sample;
	size_t length;
	unsigned char buffer[BUFFER_BYTES + PAUSED_BYTES];
};

static void log_failure(void)
{
	char reason[128];

	log_problem("cannot write %s (%s), so no more call stacks are recorded", SAMPLES_FILE,
	            strerror_r(errno, reason, sizeof(reason)));
}

static void put_number(struct samples_writer *writer, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		writer->buffer[writer->length++] = (unsigned char)(number | 0x80);
	writer->buffer[writer->length++] = (unsigned char)number;
}

static void put_signed(struct samples_writer *writer, int64_t number)
{
	put_number(writer, number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1);
}

static void put_bytes(struct samples_writer *writer, const void *bytes, size_t count)
{
	put_number(writer, count);
	memcpy(writer->buffer + writer->length, bytes, count);
	writer->length += count;
}

static void put_string(struct samples_writer *writer, const char *string, size_t capacity)
{
	put_bytes(writer, string, strnlen(string, capacity - 1));
}

static int64_t us_of(int64_t ns)
{
	return MAX(ns, 0) / NS_PER_US;
}

static void close_record(struct samples_writer *writer)
{
	if (writer->kind == RECORD_NOTHING)
		return;

	unsigned char *head = writer->buffer + writer->record_at;
	size_t bytes = writer->length - writer->record_at - RECORD_HEAD_BYTES;

	head[0] = (unsigned char)writer->kind;
	head[1] = (unsigned char)bytes;
	head[2] = (unsigned char)(bytes >> 8);
	writer->kind = RECORD_NOTHING;
}

static void open_record(struct samples_writer *writer, enum record_kind kind)
{
	close_record(writer);
	writer->kind = kind;
	writer->record_at = writer->length;
	writer->length += RECORD_HEAD_BYTES;
	writer->last_sample = (struct placed_sample){ 0 };
}

struct samples_writer *samples_writer_create(int folder)
{
	struct samples_writer *writer = calloc(1, sizeof(*writer));

	if (writer && outfile_create(&writer->file, folder, SAMPLES_FILE)) {
		memcpy(writer->buffer, SAMPLES_MAGIC, sizeof(SAMPLES_MAGIC));
		writer->length = SAMPLES_MAGIC_BYTES;
		open_record(writer, RECORD_CAUSES);
		memcpy(writer->buffer + writer->length, cause_names, sizeof(cause_names));
		writer->length += sizeof(cause_names);
		samples_writer_flush(writer);
		return writer;
	}
	log_failure();
	free(writer);
	return NULL;
}

void samples_writer_destroy(struct samples_writer *writer)
{
	if (!writer)
		return;
	samples_writer_flush(writer);
	outfile_close(&writer->file);
	free(writer);
}

static void write_buffer(struct samples_writer *writer)
{
	close_record(writer);
	if (writer->file.descriptor >= 0 && !outfile_append(&writer->file, writer->buffer, writer->length)) {
		writer->is_paused = outfile_lacks_room(errno);
		if (writer->is_paused)
			return;
		log_failure();
		outfile_close(&writer->file);
	}
	writer->length = 0;
}

static void reach_limit(struct samples_writer *writer, enum samples_limit limit)
{
	writer->limit = limit;
	open_record(writer, RECORD_LIMIT);
	put_number(writer, limit);
	write_buffer(writer);
	log_problem("%s has reached %d MiB, so %s", SAMPLES_FILE, (int)((writer->file.bytes + BUFFER_BYTES + 16) >> 20),
	            limit == LIMIT_ALL ? "no more call stacks are recorded" : "only slow frames' call stacks are added");
	if (limit == LIMIT_ALL)
		outfile_close(&writer->file);
}

static bool is_open(const struct samples_writer *writer)
{
	return writer && writer->file.descriptor >= 0;
}

void samples_writer_flush(struct samples_writer *writer)
{
	if (!is_open(writer) || writer->is_paused)
		return;
	write_buffer(writer);
	if (writer->is_paused)
		return;
	/* One more buffer, and the RECORD_LIMIT after it, must still fit. */
	if (writer->file.bytes + BUFFER_BYTES + 16 >= SAMPLES_BYTES_MAX)
		reach_limit(writer, LIMIT_ALL);
	else if (writer->file.bytes >= SAMPLES_ALL_BYTES_MAX && writer->limit == LIMIT_NONE)
		reach_limit(writer, LIMIT_ORDINARY);
}

bool samples_writer_is_paused(const struct samples_writer *writer)
{
	return is_open(writer) && writer->is_paused;
}

void samples_writer_resume(struct samples_writer *writer)
{
	if (!samples_writer_is_paused(writer))
		return;
	writer->is_paused = false;
	samples_writer_flush(writer);
}

/* Makes room for one item. Returns false while the disk is full, and once the file is closed. */
static bool make_room(struct samples_writer *writer)
{
	if (is_open(writer) && writer->length + ITEM_BYTES_MAX > BUFFER_BYTES)
		samples_writer_flush(writer);
	return is_open(writer) && !writer->is_paused;
}

static bool begin_record(struct samples_writer *writer, enum record_kind kind)
{
	if (!make_room(writer))
		return false;
	open_record(writer, kind);
	return true;
}

/* Begins a record that later samples depend on, and that is never sent again. It is buffered even on a full disk. */
static bool begin_definition(struct samples_writer *writer, enum record_kind kind)
{
	if (!make_room(writer) && !samples_writer_is_paused(writer))
		return false;
	if (writer->length + ITEM_BYTES_MAX > sizeof(writer->buffer)) {
		errno = ENOSPC;
		log_failure();
		outfile_close(&writer->file);
		return false;
	}
	open_record(writer, kind);
	return true;
}

static bool can_continue(const struct samples_writer *writer, enum record_kind kind)
{
	return writer->kind == kind && writer->length - writer->record_at < RECORD_FULL_BYTES;
}

void samples_write_sampling(struct samples_writer *writer, const struct sampling *sampling)
{
	if (!begin_definition(writer, RECORD_SAMPLING))
		return;
	put_number(writer, sampling->kind);
	put_number(writer, sampling->period_ns);
	put_number(writer, sampling->cpu_events);
	put_string(writer, sampling->no_events_because, sizeof(sampling->no_events_because));
}

void samples_write_stacks(struct samples_writer *writer, const struct stack_table *stacks)
{
	/* The nodes are counted first. A module is added before its nodes, so every counted node's module is counted
	 * too. */
	uint32_t last_node = stacks->last_node;
	uint32_t last_module = stacks->last_module;

	while (writer && writer->last_module < last_module && begin_record(writer, RECORD_MODULE)) {
		const struct code_module *module = &stacks->modules[++writer->last_module];

		put_number(writer, writer->last_module);
		put_string(writer, module->path, PATH_MAX);
		put_bytes(writer, module->build_id, module->build_id_bytes);
		put_number(writer, module->file_bytes);
		put_signed(writer, module->modified_ns);
	}
	while (writer && writer->last_node < last_node && make_room(writer)) {
		const struct stack_node *node = &stacks->nodes[++writer->last_node];

		if (!can_continue(writer, RECORD_NODES)) {
			open_record(writer, RECORD_NODES);
			put_number(writer, writer->last_node);
		}
		put_number(writer, node->caller ? writer->last_node - node->caller : 0);
		put_number(writer, node->module);
		put_number(writer, node->address);
	}
}

void samples_write_zone(struct samples_writer *writer, const struct sampled_zone *zone)
{
	if (!begin_definition(writer, RECORD_ZONE))
		return;
	put_number(writer, ++writer->last_zone);
	put_number(writer, zone->parent);
	put_string(writer, zone->name, sizeof(zone->name));
}

void samples_write_thread(struct samples_writer *writer, const struct thread_name *thread)
{
	if (!begin_definition(writer, RECORD_THREAD))
		return;
	put_number(writer, thread->tid);
	put_string(writer, thread->name, sizeof(thread->name));
}

static bool has_room_for(struct samples_writer *writer, bool is_slow)
{
	return make_room(writer) && (is_slow || writer->limit == LIMIT_NONE);
}

void samples_write_frames(struct samples_writer *writer, const struct sampled_frames *frames)
{
	if (!has_room_for(writer, frames->is_slow))
		return;
	open_record(writer, RECORD_FRAMES);
	put_number(writer, frames->first);
	put_number(writer, frames->count);
	put_number(writer, us_of(frames->start_t_ns));
	put_number(writer, us_of(frames->end_t_ns) - us_of(frames->start_t_ns));
	put_number(writer, frames->is_slow);
}

static unsigned flags_of(const struct placed_sample *sample, const struct placed_sample *last)
{
	unsigned flags = sample->in_slow_frame ? SAMPLE_IN_SLOW_FRAME : 0;

	flags |= sample->frame != last->frame ? SAMPLE_NEW_FRAME : 0;
	flags |= sample->tid != last->tid ? SAMPLE_NEW_THREAD : 0;
	flags |= sample->zone != last->zone ? SAMPLE_NEW_ZONE : 0;
	flags |= us_of(sample->length_ns) != us_of(last->length_ns) ? SAMPLE_NEW_LENGTH : 0;
	flags |= sample->doing != CAUSE_CPU ? SAMPLE_IS_WAIT : 0;
	for (size_t i = 0; i < CPU_EVENT_COUNT; i++)
		flags |= sample->events[i] ? SAMPLE_HAS_EVENTS : 0;
	return flags;
}

void samples_write_sample(struct samples_writer *writer, const struct placed_sample *sample)
{
	if (!has_room_for(writer, sample->in_slow_frame))
		return;
	if (!can_continue(writer, RECORD_SAMPLES))
		open_record(writer, RECORD_SAMPLES);

	const struct placed_sample *last = &writer->last_sample;
	unsigned flags = flags_of(sample, last);

	put_number(writer, flags);
	put_signed(writer, us_of(sample->t_ns) - us_of(last->t_ns));
	put_number(writer, sample->stack);
	if (flags & SAMPLE_NEW_FRAME)
		put_signed(writer, (int64_t)(sample->frame - last->frame));
	if (flags & SAMPLE_NEW_THREAD)
		put_signed(writer, (int64_t)sample->tid - last->tid);
	if (flags & SAMPLE_NEW_ZONE)
		put_number(writer, sample->zone);
	if (flags & SAMPLE_NEW_LENGTH)
		put_number(writer, us_of(sample->length_ns));
	if (flags & SAMPLE_IS_WAIT) {
		put_number(writer, sample->doing);
		put_number(writer, sample->holder);
		put_number(writer, sample->holder_stack);
	}
	for (size_t i = 0; flags & SAMPLE_HAS_EVENTS && i < CPU_EVENT_COUNT; i++)
		put_number(writer, sample->events[i]);
	writer->last_sample = *sample;
}

void samples_write_self_span(struct samples_writer *writer, const struct late_self_span *self_span)
{
	if (!begin_record(writer, RECORD_SELF_SPAN))
		return;
	put_number(writer, self_span->tid);
	put_number(writer, self_span->zone);
	put_number(writer, us_of(self_span->start_t_ns));
	put_number(writer, us_of(self_span->end_t_ns) - us_of(self_span->start_t_ns));
}

void samples_write_lost(struct samples_writer *writer, uint64_t count)
{
	if (count && begin_record(writer, RECORD_LOST))
		put_number(writer, count);
}
