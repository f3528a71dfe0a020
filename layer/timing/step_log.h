/* Holds the steps of one queue's timed batches, from their submit until the analyzer has read them. The steps are
 * copied here, since the game may record a command buffer again as soon as it has run. */
#pragma once

#include "layer/cmdbuf/buffer_list.h"
#include "layer/timing/batch_fences.h"
#include "layer/timing/copier.h"
#include "layer/timing/gpu_timer.h"

#define LOG_STEPS COPIER_RESULTS
/* Twice the timer's slots, since the timer frees a slot just before its batch is read from this log. */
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
	/* The chunk's `runs` at the submit. If that has changed, the counters are another batch's. */
	uint32_t hardware_run;
};

/* The changes to the queue's labels since its last timed batch: first some ended, then others began. */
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

	/* Used only by the submitting thread, while it has the queue's timer open. */
	struct log_marks written, submitted;
	uint32_t steps_copied; /* The steps before this position have had the copy of their results recorded. */
	uint32_t frame, frame_zones;
	/* Which open labels, and whether the open pass, were dropped. Their ends must be dropped too. */
	uint64_t label_depth, dropped_labels[LABEL_DEPTH_MAX / 64];
	bool dropped_pass;

	/* Written only by the analyzer thread. */
	_Atomic uint32_t steps_read, statistics_read;
	uint32_t batches_read;
	/* With hardware counters, the analyzer sets how many batches have run. The session's thread sets how many batches'
	 * counters it has fetched. */
	_Atomic uint32_t batches_run, batches_fetched;
	struct counter_values *hardware; /* An entry for each step. NULL without hardware counters. */
	struct batch_fences batch_fences;

	struct logged_batch batches[LOG_BATCHES];
	struct logged_step steps[LOG_STEPS];
};

/* Called when the query pools are created and destroyed. These set and clear queue->step_log. */
VkResult step_log_create(struct queue *queue);
void step_log_destroy(struct queue *queue);

/* For the game's threads, inside a call on the queue: */

void step_log_open_label(struct step_log *log, const char *name);
void step_log_close_label(struct step_log *log);

/* The functions below may be called only while the queue's timer is open. */
void step_log_open(struct step_log *log);
/* Call these for each batch that has a timer slot. step_log_add_buffer and step_log_end_batch return a command buffer
 * that must run next, or VK_NULL_HANDLE. */
void step_log_begin_batch(struct step_log *log, uint32_t frame);
VkCommandBuffer step_log_add_buffer(struct step_log *log, const struct buffer_list *list, uint32_t index);
VkCommandBuffer step_log_end_batch(struct step_log *log);
void step_log_close(struct step_log *log, bool submitted);
