/* A run's samples.bin, which docs/formats.md describes. Times are kept to the microsecond. */
#pragma once

#include "base/text.h"
#include "core/profile/sample_event.h"
#include "recording/cause_map.h"

/* Past the first size, only the samples of slow frames are added. Past the second size, nothing is added. */
#define SAMPLES_ALL_BYTES_MAX (INT64_C(128) * 1024 * 1024)
#define SAMPLES_BYTES_MAX (INT64_C(160) * 1024 * 1024)

/* Writing is done on one thread, which may block on the disk. A failure logs one line and closes the file.
 * samples_writer_create may return NULL, and every other function accepts that. */

struct samples_writer;

/* `folder` is a descriptor, which the caller still owns. */
struct samples_writer *samples_writer_create(int folder);
/* Flushes first. */
void samples_writer_destroy(struct samples_writer *writer);

/* A full disk only pauses the writer, and logs nothing. Until it is resumed, the writer buffers the names that later
 * samples will refer to, and drops all other records. */
bool samples_writer_is_paused(const struct samples_writer *writer);
void samples_writer_resume(struct samples_writer *writer);

/* Call this whenever sampling starts or changes. */
void samples_write_sampling(struct samples_writer *writer, const struct sampling *sampling);
/* Writes the modules and nodes that are new since the last call. Nodes and zones must be written before the samples
 * that refer to them, and zones in the order of their numbers. */
void samples_write_stacks(struct samples_writer *writer, const struct stack_table *stacks);
void samples_write_zone(struct samples_writer *writer, const struct sampled_zone *zone);
/* A later name replaces an earlier one. */
void samples_write_thread(struct samples_writer *writer, const struct thread_name *thread);
void samples_write_frames(struct samples_writer *writer, const struct sampled_frames *frames);
void samples_write_sample(struct samples_writer *writer, const struct placed_sample *sample);
void samples_write_self_span(struct samples_writer *writer, const struct late_self_span *self_span);
void samples_write_lost(struct samples_writer *writer, uint64_t count);
/* Hands all buffered records to the kernel. */
void samples_writer_flush(struct samples_writer *writer);

/* Reading is not linked into the layer. The reader ensures that every index of a node, module or zone is in range, that
 * no stack is deeper than STACK_DEPTH_MAX, and that all text but the modules' paths is plain. */

struct samples {
	struct sampling sampling; /* The latest, with every processor event that was ever counted. */
	/* Entry 0 of each array is all zeros. A node's `function` equals its `address`, and its `name` is NULL. */
	struct code_module *modules;
	struct stack_node *nodes;
	struct sampled_zone *zones;
	uint32_t last_module, last_node, last_zone;

	struct thread_name *threads; /* Sorted by tid. Threads whose names were never read are left out. */
	size_t thread_count;
	struct sampled_frames *frames; /* In order. Ordinary frames are grouped by about a quarter of a second. */
	size_t frames_count;
	uint64_t slow_frames, ordinary_frames; /* Summed over `frames`. */

	uint64_t sample_count; /* Includes the samples of waits. */
	uint64_t lost;
	uint64_t damaged_records; /* These were skipped. A truncated last record is not counted. */
	/* What the size limits left out: ordinary frames after the first limit, and everything after the second. */
	bool lacks_ordinary, lacks_end;

	/* The samples stay encoded, which takes a tenth of the memory. */
	unsigned char *packed;
	size_t packed_bytes;
	struct cause_map causes;
	struct late_self_span *self_spans; /* By thread, and then by time. */
	size_t self_span_count;
};

/* Loads the samples in a run's folder. The caller owns the result. If the run has no samples, returns NULL with errno
 * ENOENT and leaves `problem` alone. On any other failure, returns NULL and adds a sentence to `problem`. */
struct samples *samples_load(const char *folder, struct text *problem);
/* Accepts NULL. */
void samples_destroy(struct samples *samples);
/* Returns "" if the name is not known. */
const char *samples_thread_name(const struct samples *samples, int32_t tid);

/* Starts zeroed. */
struct samples_cursor {
	size_t at, record_end;
	struct placed_sample as_written, sample;
};

/* Returns the next sample, valid until the next call, or NULL at the end. Samples are only roughly in order of time:
 * they come in batches of a tenth of a second from one thread. A wait belongs to the slow frame that it held up, or
 * else to the frame in which it ended. A running sample has `doing` CAUSE_CPU, and the CPU time it represents in
 * `length_ns`. */
const struct placed_sample *samples_next(const struct samples *samples, struct samples_cursor *cursor);
