#include "recording/observations/observation_log.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/sparse.h"
#include "recording/observations/encoder.h"

/* The state is saved this many times in the time that is kept, or in the bytes if those fill first. */
#define SAVED_STATES_KEPT 8
#define DEFINITIONS_BYTES_MAX ((size_t)32 << 20)

struct block {
	struct block *next;
	uint64_t number;  /* In its list, from 1. */
	int64_t saved_ns; /* In the first block of a saved state, its time. Else 0. */
	bool is_saved_state;
	size_t bytes;
	uint8_t data[];
};

/* Blocks in order, and the one being filled. */
struct stream {
	struct block *first, *last;
	uint64_t count;
	size_t bytes;
	struct encoder encoder;
};

/* How much of the streams a file has. Starts zeroed. */
struct file_cursor {
	uint64_t definitions, timed; /* The last block of each. */
	unsigned saved_states_wanted;
	bool skips_saved_state;
	uint64_t bytes;
};

struct observation_log {
	bool has_failed; /* A block was lost, so no later file would be right. */
	uint32_t sequence;
	int64_t kept_ns;
	/* At the last saved state. */
	int64_t saved_ns;
	uint64_t saved_frames;
	size_t bytes_since_saved;
	bool is_saving;
	int64_t unmarked_ns; /* The time of a saved state whose first block is yet to be finished. */
	struct file_cursor file;
	bool file_has_ended, was_turned_off;
	struct stream timed, definitions; /* Definitions are never dropped. */
	struct redactor redactor;
};

static void drop_first(struct stream *stream)
{
	struct block *first = stream->first;

	stream->first = first->next;
	stream->bytes -= first->bytes;
	free(first);
}

static void fail(struct observation_log *log, const char *why)
{
	if (!log->has_failed)
		log_problem("observations are no longer kept, so later captures cannot be replayed: %s", why);
	log->has_failed = true;
}

static void finish_block(struct observation_log *log, struct stream *stream)
{
	bool is_timed = stream == &log->timed, is_in_sequence = is_timed && !log->is_saving;

	if (!stream->encoder.length)
		return;

	size_t bytes = encoder_finish(&stream->encoder, is_in_sequence ? log->sequence++ : BLOCK_OUT_OF_SEQUENCE);
	struct block *block = malloc(sizeof(*block) + bytes);

	if (!block) {
		fail(log, "out of memory");
		return;
	}
	*block = (struct block){ NULL, ++stream->count, log->unmarked_ns, log->is_saving, bytes };
	memcpy(block->data, stream->encoder.block, bytes);
	*(stream->first ? &stream->last->next : &stream->first) = block;
	stream->last = block;
	stream->bytes += bytes;
	log->unmarked_ns = 0;
	log->bytes_since_saved += is_in_sequence ? bytes : 0;
	while (is_timed && stream->first && stream->bytes > OBSERVATIONS_KEPT_BYTES_MAX)
		drop_first(stream);
	if (stream->bytes > DEFINITIONS_BYTES_MAX)
		fail(log, "the profile has too many stacks");
}

static void add_record(struct observation_log *log, struct stream *stream, size_t type, const void *record)
{
	if (encoder_is_full(&stream->encoder))
		finish_block(log, stream);
	encoder_add(&stream->encoder, &log->redactor, type, record);
}

struct observation_log *observation_log_create(const struct run_info *run, int64_t kept_ns)
{
	struct observation_log *log = sparse_create(sizeof(*log));

	if (!log)
		return NULL;
	log->kept_ns = kept_ns;
	add_record(log, &log->definitions, RECORD_RUN, run);
	return log;
}

void observation_log_destroy(struct observation_log *log)
{
	while (log && log->timed.first)
		drop_first(&log->timed);
	while (log && log->definitions.first)
		drop_first(&log->definitions);
	sparse_destroy(log, sizeof(*log));
}

static void add_saved(void *context, enum saved_kind kind, const void *record)
{
	struct observation_log *log = context;

	add_record(log, &log->timed, RECORD_FIRST_SAVED + kind, record);
}

/* Keeps the lead-in to the last saved state from before the time. */
static void drop_old(struct stream *stream, int64_t before_ns)
{
	const struct block *lead_in = stream->first, *previous = lead_in;

	for (const struct block *block = stream->first; block; block = block->next) {
		if (block->saved_ns && block->saved_ns <= before_ns) {
			lead_in = previous;
			previous = block;
		}
	}
	while (stream->first && stream->first != lead_in)
		drop_first(stream);
}

static void save_if_due(struct observation_log *log, struct analysis *analysis, int64_t now_ns)
{
	if (!log->saved_ns)
		log->saved_ns = now_ns;

	int64_t since_ns = now_ns - log->saved_ns;
	bool is_due = since_ns >= log->kept_ns / SAVED_STATES_KEPT ||
	              log->bytes_since_saved >= OBSERVATIONS_KEPT_BYTES_MAX / SAVED_STATES_KEPT;

	if (!is_due || since_ns < LEAD_IN_MIN_NS ||
	    analysis_judged_frames(analysis) - log->saved_frames < LEAD_IN_MIN_FRAMES || !analysis_can_save(analysis))
		return;
	finish_block(log, &log->timed);
	log->is_saving = true;
	log->saved_ns = log->unmarked_ns = now_ns;
	analysis_save(analysis, now_ns, &(struct saved_listener){ log, add_saved });
	finish_block(log, &log->timed);
	log->is_saving = false;
	log->saved_frames = analysis_judged_frames(analysis);
	log->bytes_since_saved = 0;
	drop_old(&log->timed, now_ns - log->kept_ns);
}

void observation_log_add(struct observation_log *log, struct analysis *analysis, const struct observation *observation)
{
	bool is_definition = observation->kind >= OBSERVED_INSPECTION && observation->kind <= OBSERVED_STACK_NODE;

	if (!log || log->has_failed)
		return;
	add_record(log, is_definition ? &log->definitions : &log->timed, observation->kind, observation);
	if (observation->kind == OBSERVED_ADVANCE)
		save_if_due(log, analysis, observation->advance.polled_ns);
}

static void put(struct observation_bytes *bytes, const void *data, size_t count)
{
	memcpy(bytes->at + bytes->count, data, count);
	bytes->count += count;
}

/* With `bytes` NULL it only measures. A file takes saved states only until a replay of it can begin. */
static size_t put_blocks(struct observation_bytes *bytes, const struct stream *stream, uint64_t after,
                         struct file_cursor *file)
{
	size_t count = 0;

	for (const struct block *block = stream->first; block; block = block->next) {
		if (block->number <= after)
			continue;
		count += block->bytes;
		if (bytes && block->saved_ns) {
			file->skips_saved_state = !file->saved_states_wanted;
			file->saved_states_wanted -= !file->skips_saved_state;
		}
		if (bytes && !(block->is_saved_state && file->skips_saved_state))
			put(bytes, block->data, block->bytes);
	}
	return count;
}

/* Both streams' encoders are empty. */
static void put_end(struct observation_bytes *bytes, struct observation_log *log, enum file_end why)
{
	struct encoder *encoder = &log->definitions.encoder;

	encoder_add(encoder, &log->redactor, RECORD_END, &(struct end_record){ why });
	put(bytes, encoder->block, encoder_finish(encoder, BLOCK_OUT_OF_SEQUENCE));
}

static size_t finish_and_measure(struct observation_log *log, struct file_cursor *file)
{
	finish_block(log, &log->definitions);
	finish_block(log, &log->timed);
	return put_blocks(NULL, &log->definitions, file->definitions, file) +
	       put_blocks(NULL, &log->timed, file->timed, file);
}

/* Room for the blocks, the head of a new file, and an end. The head is put in. */
static struct observation_bytes begin_bytes(const struct observation_log *log, struct file_cursor *file, size_t count)
{
	size_t head_bytes = file->bytes ? 0 : SCHEMA_BYTES_MAX;
	struct observation_bytes bytes = { log->has_failed ? NULL : malloc(head_bytes + count + 2 * BLOCK_HEADER_BYTES),
		                               0 };

	if (bytes.at && head_bytes) {
		struct text head = text_on((char *)bytes.at, head_bytes);

		schema_write(&head);
		bytes.count = head.length;
		file->saved_states_wanted = log->timed.first && log->timed.first->number > 1 ? SAVED_STATES_NEEDED : 0;
	}
	return bytes;
}

static void put_streams(struct observation_bytes *bytes, const struct observation_log *log, struct file_cursor *file)
{
	put_blocks(bytes, &log->definitions, file->definitions, file);
	put_blocks(bytes, &log->timed, file->timed, file);
	file->definitions = log->definitions.count;
	file->timed = log->timed.count;
	file->bytes += bytes->count;
}

struct observation_bytes observation_log_capture(struct observation_log *log)
{
	struct file_cursor file = { 0 };

	if (!log)
		return (struct observation_bytes){ 0 };

	struct observation_bytes bytes = begin_bytes(log, &file, finish_and_measure(log, &file));

	if (bytes.at) {
		put_streams(&bytes, log, &file);
		put_end(&bytes, log, END_OF_CAPTURE);
	}
	return bytes;
}

struct observation_bytes observation_log_next(struct observation_log *log, bool is_wanted)
{
	if (log && log->was_turned_off && is_wanted)
		LOG_ONCE("observations stay off: the run's file ended when they were turned off. Captures still hold them");
	if (!log || log->file_has_ended || (!is_wanted && !log->file.bytes))
		return (struct observation_bytes){ 0 };

	struct file_cursor *file = &log->file;
	size_t count = finish_and_measure(log, file);
	bool has_gap = file->bytes && log->timed.first && log->timed.first->number > file->timed + 1;
	bool is_full = file->bytes + count > OBSERVATIONS_FILE_BYTES_MAX - 2 * BLOCK_HEADER_BYTES;
	struct observation_bytes bytes = begin_bytes(log, file, count);

	if (!bytes.at)
		return bytes;
	if (has_gap || is_full)
		log_problem("the file of observations ends here: %s",
		            has_gap ? "the disk did not keep up" : "it has reached its size limit");
	else
		put_streams(&bytes, log, file);
	log->was_turned_off = !is_wanted;
	log->file_has_ended = has_gap || is_full || !is_wanted;
	if (log->file_has_ended)
		put_end(&bytes, log, has_gap ? END_DISK_TOO_SLOW : is_full ? END_AT_SIZE_LIMIT : END_TURNED_OFF);
	return bytes;
}
