/* A run's samples.bin, which docs/formats.md describes. Times are kept to the microsecond. */
#pragma once

#include "base/text.h"
#include "core/profile/sample_event.h"
#include "recording/cause_map.h"

/* Past the first, only the samples of slow frames are added; past the second, nothing. */
#define SAMPLES_ALL_BYTES_MAX (INT64_C(128) * 1024 * 1024)
#define SAMPLES_BYTES_MAX (INT64_C(160) * 1024 * 1024)

/* Writing: one thread, which may block on the disk. A failure logs one line and ends the file, and every function
 * accepts the NULL that samples_writer_create then returns. */

struct samples_writer;

/* `folder` is a descriptor, and stays the caller's. */
struct samples_writer *samples_writer_create(int folder);
/* Flushes first. */
void samples_writer_destroy(struct samples_writer *writer);

/* A full disk ends nothing and logs nothing. The writer then keeps what later samples will refer to, and drops the rest
 * until it is resumed. */
bool samples_writer_is_held(const struct samples_writer *writer);
void samples_writer_resume(struct samples_writer *writer);

/* Whenever sampling starts or changes. */
void samples_write_sampling(struct samples_writer *writer, const struct sampling *sampling);
/* The modules and nodes that are new since the last call. They must come before the samples that refer to them, and so
 * must zones, in the order of their numbers. */
void samples_write_stacks(struct samples_writer *writer, const struct stack_table *stacks);
void samples_write_zone(struct samples_writer *writer, const struct sampled_zone *zone);
/* A later name replaces an earlier one. */
void samples_write_thread(struct samples_writer *writer, const struct sampled_thread *thread);
void samples_write_frames(struct samples_writer *writer, const struct sampled_frames *frames);
void samples_write_sample(struct samples_writer *writer, const struct placed_sample *sample);
void samples_write_stay(struct samples_writer *writer, const struct late_stay *stay);
void samples_write_lost(struct samples_writer *writer, uint64_t count);
/* All that was written has reached the kernel when it returns. */
void samples_writer_flush(struct samples_writer *writer);

/* Reading: not for the layer. Every number that refers to a node, module or zone is in range, no chain of callers is
 * longer than STACK_DEPTH_MAX, and all text but the modules' paths is plain. */

struct samples {
	struct sampling sampling; /* The latest, with every processor event that was ever counted. */
	/* Each has an entry 0 that is all zeros. A node's `function` is its `address`, and its `name` is NULL. */
	struct code_module *modules;
	struct stack_node *nodes;
	struct sampled_zone *zones;
	uint32_t last_module, last_node, last_zone;

	struct sampled_thread *threads; /* By rising tid. A thread whose name was never read is not among them. */
	size_t thread_count;
	struct sampled_frames *frames; /* In order. Ordinary frames come a quarter of a second or so at a time. */
	size_t frames_count;
	uint64_t slow_frames, ordinary_frames; /* Their sums. */

	uint64_t sample_count; /* Waits too. */
	uint64_t lost;
	uint64_t damaged_records; /* They were skipped. A torn last one does not count. */
	/* How much of the run the size limit left out: ordinary frames from some time on, and then everything. */
	bool lacks_ordinary, lacks_end;

	/* The samples stay packed, at a tenth of their size. */
	unsigned char *packed;
	size_t packed_bytes;
	struct cause_map causes;
	struct late_stay *stays; /* By thread, and then by time. */
	size_t stay_count;
};

/* `folder` is a run's. The caller owns the result. NULL with errno ENOENT, and nothing added to `problem`, if the run
 * has no samples; else with a sentence of plain text added. */
struct samples *samples_load(const char *folder, struct text *problem);
/* Accepts NULL. */
void samples_destroy(struct samples *samples);
/* Empty if it is not known. */
const char *samples_thread_name(const struct samples *samples, int32_t tid);

/* Starts zeroed. */
struct samples_cursor {
	size_t at, record_end;
	struct placed_sample as_written, sample;
};

/* The next sample, valid until the next call; NULL after the last. They come in order of time only roughly, a thread's
 * tenth of a second at a time. A wait belongs to the slow frame that it held up, or else to the frame in which it
 * ended. `doing` is CAUSE_CPU for a running sample, whose `length_ns` is the running time that it stands for. */
const struct placed_sample *samples_next(const struct samples *samples, struct samples_cursor *cursor);
