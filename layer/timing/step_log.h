/* The steps of one queue's timed batches, from their submit until the analyzer has read them. They are copied here,
 * since the game may record a buffer again as soon as it has run. */
#pragma once

#include "layer/cmdbuf/buffer_list.h"
#include "layer/timing/batch_fences.h"
#include "layer/timing/copier.h"
#include "layer/timing/gpu_timer.h"

#define LOG_STEPS COPIER_RESULTS
/* The timer hands a slot back just before its batch is read here. */
#define LOG_BATCHES (2 * GPU_TIMER_SLOTS_MAX)
#define QUEUE_LABELS_MAX 16
#define LABEL_DEPTH_MAX 16384

/* How much of each ring has been used. The counts wrap. */
struct log_marks {
	uint32_t batches, steps;
	uint32_t results[QUERY_HARDWARE];
};

struct logged_batch {
	struct log_marks start, end;
	uint32_t dropped_zones;
	bool lacks_steps;
};

struct logged_step {
	struct step step;
	uint32_t hardware_run; /* If its chunk has run again since, the counters there are another batch's. */
};

/* What the game has done to the queue's labels since its last timed batch: it ended some, then began others. */
struct queue_labels {
	atomic_flag busy;
	uint32_t ended, begun;
	uint32_t dropped, dropped_open;
	char names[QUEUE_LABELS_MAX][ZONE_NAME_BYTES];
};

struct step_log {
	struct queue *queue;
	_Atomic(struct copier *) copier; /* Built before the queue's timer. */
	bool copier_failed;
	struct queue_labels labels;

	/* The submitting thread's, while it holds the timer. */
	struct log_marks written, submitted;
	uint32_t steps_copied; /* How far the steps' results have had their copy recorded. */
	uint32_t frame, frame_zones;
	/* Which of the open labels and the open pass were dropped, so that their ends are too. */
	uint64_t label_depth, dropped_labels[LABEL_DEPTH_MAX / 64];
	bool dropped_pass;

	/* The analyzer's. */
	_Atomic uint32_t steps_read, statistics_read;
	uint32_t batches_read;
	/* With hardware counters: the analyzer tells how many batches have run, and the session's thread how many it has
	 * read. */
	_Atomic uint32_t batches_run, batches_fetched;
	struct counter_values *hardware; /* For each step. NULL without. */
	struct batch_fences batch_fences;

	struct logged_batch batches[LOG_BATCHES];
	struct logged_step steps[LOG_STEPS];
};

/* With the query pools. They set and clear queue->step_log. */
VkResult step_log_create(struct queue *queue);
void step_log_destroy(struct queue *queue);

/* The game's threads, inside a call on the queue. */

void step_log_open_label(struct step_log *log, const char *name);
void step_log_close_label(struct step_log *log);

/* The rest only while the queue's timer is open. */
void step_log_open(struct step_log *log);
/* For each batch that the timer has a slot for, and each of its buffers in turn. The last two return what must run
 * after the buffer and after the batch, or VK_NULL_HANDLE. */
void step_log_begin_batch(struct step_log *log, uint32_t frame);
VkCommandBuffer step_log_add_buffer(struct step_log *log, const struct buffer_list *list, uint32_t index);
VkCommandBuffer step_log_end_batch(struct step_log *log);
void step_log_close(struct step_log *log, bool submitted);
