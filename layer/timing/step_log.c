#include "layer/timing/step_log.h"

#include <stdlib.h>

#include "layer/cmdbuf/cmdbuf_zones.h"
#include "layer/timing/counter_plan.h"
#include "session/intake/intake.h"

VkResult step_log_create(struct queue *queue)
{
	struct step_log *log = queue->step_log = calloc(1, sizeof(*log));

	if (!log)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	log->queue = queue;
	if (!counter_plan_turns(queue->device, queue->family))
		return VK_SUCCESS;
	log->hardware = calloc(LOG_STEPS, sizeof(*log->hardware));
	return log->hardware ? batch_fences_init(&log->batch_fences, queue->device) : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void step_log_destroy(struct queue *queue)
{
	if (!queue->step_log)
		return;
	copier_destroy(queue->step_log->copier);
	batch_fences_finish(&queue->step_log->batch_fences, queue->device);
	free(queue->step_log->hardware);
	free(queue->step_log);
	queue->step_log = NULL;
}

/* Returns false if zones are off or another thread holds the labels, as it may on an internally synchronized queue. */
static bool take_labels(struct queue_labels *labels)
{
	return settings_inspection()->zones && !atomic_flag_test_and_set(&labels->busy);
}

void step_log_open_label(struct step_log *log, const char *name)
{
	struct queue_labels *labels = &log->labels;

	if (!take_labels(labels))
		return;
	if (labels->begun == QUEUE_LABELS_MAX || labels->dropped_open) {
		labels->dropped++;
		labels->dropped_open++;
	} else {
		step_copy_label(labels->names[labels->begun++], name);
	}
	atomic_flag_clear(&labels->busy);
}

void step_log_close_label(struct step_log *log)
{
	struct queue_labels *labels = &log->labels;

	if (!take_labels(labels))
		return;
	/* A label that contains no timed batch is not logged. */
	if (labels->dropped_open)
		labels->dropped_open--;
	else if (labels->begun)
		labels->begun--;
	else if (labels->ended < QUEUE_FRAME_ZONES_MAX)
		labels->ended++;
	atomic_flag_clear(&labels->busy);
}

static struct step *step_at(struct step_log *log, uint32_t place)
{
	return &log->steps[place % LOG_STEPS].step;
}

static bool only_cuts(const struct step *step)
{
	return step->kind == STEP_PLAIN && !step->missed && !step->queries[QUERY_STATISTICS].store &&
	       !step->queries[QUERY_HARDWARE].store;
}

/* A step with no zone edge and no counters is merged into the next step, so dropped zones take no room. */
static void append(struct step_log *log, struct logged_batch *batch, struct step *step)
{
	const struct step *last = log->written.steps != log->steps_copied ? step_at(log, log->written.steps - 1) : NULL;

	if (last && only_cuts(last) && !step->queries[QUERY_HARDWARE].store) {
		command_counts_add(&step->counts, &last->counts);
		step->recording_ns += last->recording_ns;
		if (step->shares_time) {
			step->shares_time = last->shares_time;
			step->queries[QUERY_TIMESTAMP] = last->queries[QUERY_TIMESTAMP];
		}
		log->written.steps--;
	}
	if (log->written.steps - log->steps_read == LOG_STEPS) {
		query_allocator_report(log->queue->device->query_allocator, PROBLEM_NO_ROOM);
		batch->lacks_steps = true;
		return;
	}

	struct logged_step *kept = &log->steps[log->written.steps++ % LOG_STEPS];

	kept->step = *step;
	if (step->queries[QUERY_HARDWARE].store)
		kept->hardware_run = query_allocator_chunk_of(&step->queries[QUERY_HARDWARE])->runs;
}

static void add_queue_labels(struct step_log *log, struct logged_batch *batch)
{
	struct queue_labels *labels = &log->labels;

	if (!take_labels(labels))
		return;
	for (uint32_t i = 0; i < labels->ended; i++)
		append(log, batch, &(struct step){ .kind = STEP_QUEUE_LABEL_END, .shares_time = true });
	for (uint32_t i = 0; i < labels->begun; i++) {
		struct step step = { .kind = STEP_QUEUE_LABEL, .shares_time = true };

		step_copy_label(step.label, labels->names[i]);
		append(log, batch, &step);
	}
	batch->dropped_zones += labels->dropped;
	labels->ended = labels->begun = labels->dropped = 0;
	atomic_flag_clear(&labels->busy);
}

/* If labels never close, the depth grows without limit, and the outermost labels are overwritten. */
static void push_label(struct step_log *log, bool is_dropped)
{
	uint64_t *word = &log->dropped_labels[log->label_depth % LABEL_DEPTH_MAX / 64];
	uint64_t bit = UINT64_C(1) << log->label_depth++ % 64;

	*word = is_dropped ? *word | bit : *word & ~bit;
}

static bool pop_label(struct step_log *log)
{
	if (!log->label_depth)
		return false;
	log->label_depth--;
	return log->dropped_labels[log->label_depth % LABEL_DEPTH_MAX / 64] >> log->label_depth % 64 & 1;
}

/* Whether the step starts or ends a zone beyond QUEUE_FRAME_ZONES_MAX. */
static bool is_dropped(struct step_log *log, struct logged_batch *batch, enum gpu_step_kind kind)
{
	if (kind == STEP_LABEL_END)
		return pop_label(log);
	if (kind == STEP_PASS_END)
		return log->dropped_pass;
	if (kind == STEP_PLAIN)
		return false;

	bool drops = log->frame_zones == QUEUE_FRAME_ZONES_MAX;

	log->frame_zones += !drops;
	batch->dropped_zones += drops;
	if (kind == STEP_LABEL)
		push_label(log, drops);
	else
		log->dropped_pass = drops;
	return drops;
}

static void add_markers(struct step_log *log, struct logged_batch *batch, struct cmdbuf_markers *markers)
{
	struct cmdbuf_markers_walk walk = { 0 };
	bool has_run = atomic_exchange(&markers->has_run, true);

	batch->lacks_steps |= markers->is_lost;
	batch->dropped_zones += markers->dropped_zones;
	for (const struct step *recorded; (recorded = cmdbuf_markers_next(markers, &walk));) {
		struct step step = *recorded;

		if (has_run)
			step.recording_ns = 0;
		if (is_dropped(log, batch, step.kind))
			step.kind = STEP_PLAIN;
		append(log, batch, &step);
	}
	for (uint32_t i = 0; i < markers->dropped_labels_open; i++)
		push_label(log, true);
	if (markers->dropped_pass)
		log->dropped_pass = true;
}

/* A multiview timestamp has a result for each view, but only the first is used. */
static uint32_t result_count(const struct step *step, enum query_kind kind)
{
	return !step->queries[kind].store ? 0 : kind == QUERY_TIMESTAMP ? 1 : step->queries[kind].count;
}

static VkCommandBuffer copy_results(struct step_log *log, struct logged_batch *batch)
{
	struct copier *copier = log->copier;
	uint32_t counts[QUERY_HARDWARE] = { 0 };

	for (uint32_t place = log->steps_copied; place != log->written.steps; place++)
		for (int kind = 0; kind < QUERY_HARDWARE; kind++)
			counts[kind] += result_count(step_at(log, place), kind);
	if (batch->lacks_steps || (!counts[QUERY_TIMESTAMP] && !counts[QUERY_STATISTICS]))
		return VK_NULL_HANDLE;
	if (log->written.results[QUERY_STATISTICS] + counts[QUERY_STATISTICS] - log->statistics_read > COPIER_RESULTS ||
	    !copier || !copier_begin(copier)) {
		batch->lacks_steps = true;
		return VK_NULL_HANDLE;
	}
	for (uint32_t place = log->steps_copied; place != log->written.steps; place++) {
		const struct step *step = step_at(log, place);

		for (int kind = 0; kind < QUERY_HARDWARE; kind++)
			for (uint32_t i = 0; i < result_count(step, kind); i++)
				copier_add(copier, kind, step->queries[kind].store->pool, step->queries[kind].first + i,
				           log->written.results[kind]++);
	}

	VkCommandBuffer copy = copier_end(copier);

	log->steps_copied = log->written.steps;
	batch->lacks_steps = !copy;
	return copy;
}

void step_log_open(struct step_log *log)
{
	if (log->copier)
		copier_prepare(log->copier);
}

static struct logged_batch *newest_batch(struct step_log *log)
{
	return &log->batches[log->written.batches % LOG_BATCHES];
}

void step_log_begin_batch(struct step_log *log, uint32_t frame)
{
	*newest_batch(log) = (struct logged_batch){ .start = log->written };
	log->steps_copied = log->written.steps;
	if (frame != log->frame)
		log->frame_zones = 0;
	log->frame = frame;
	add_queue_labels(log, newest_batch(log));
}

static bool runs_again(const struct buffer_list *list, uint32_t index)
{
	for (uint32_t later = index + 1; later < list->count; later++)
		if (buffer_list_at(list, later) == buffer_list_at(list, index))
			return true;
	return false;
}

VkCommandBuffer step_log_add_buffer(struct step_log *log, const struct buffer_list *list, uint32_t index)
{
	struct logged_batch *batch = newest_batch(log);
	struct command_buffer *buffer = command_buffer_of(buffer_list_at(list, index));

	if (!buffer || !buffer->markers.query_allocator) {
		batch->lacks_steps = true;
		return VK_NULL_HANDLE;
	}
	add_markers(log, batch, &buffer->markers);
	if (!buffer->markers.is_simultaneous || !buffer->markers.chunks || !runs_again(list, index))
		return VK_NULL_HANDLE;
	/* The next run will overwrite this one's results. */
	if (buffer->markers.place != PLACE_OUTSIDE) {
		query_allocator_report(buffer->markers.query_allocator, PROBLEM_RUN_TWICE);
		batch->lacks_steps = true;
	}
	return copy_results(log, batch);
}

/* Returns NULL if the step has no hardware counters. */
static struct query_chunk *hardware_chunk(struct step_log *log, uint32_t place)
{
	const struct query_span *span = &step_at(log, place)->queries[QUERY_HARDWARE];

	return span->store ? query_allocator_chunk_of(span) : NULL;
}

VkCommandBuffer step_log_end_batch(struct step_log *log)
{
	struct logged_batch *batch = newest_batch(log);
	VkCommandBuffer copy = copy_results(log, batch);

	if (batch->lacks_steps)
		log->written = batch->start;
	/* Hardware counters stay in their chunks until the session's thread has read them. The reference is taken before
	 * the submit, during which the batch may finish and another thread may reset its command buffers. */
	for (uint32_t place = batch->start.steps; log->hardware && place != log->written.steps; place++)
		if (hardware_chunk(log, place))
			hardware_chunk(log, place)->holders++;
	log->written.batches++;
	batch->end = log->written;
	return copy;
}

void step_log_close(struct step_log *log, bool submitted)
{
	for (uint32_t place = log->submitted.steps; !submitted && place != log->written.steps; place++)
		if (hardware_chunk(log, place))
			query_allocator_release_chunk(hardware_chunk(log, place));
	if (!submitted)
		log->written = log->submitted;
	if (log->hardware && log->written.batches != log->submitted.batches)
		batch_fences_submit(&log->batch_fences, log->queue, log->written.batches);
	log->submitted = log->written;
}
