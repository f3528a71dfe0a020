/* Each queue begins each frame with no zone open, and what is open at the frame's end closes there. So a label that the
 * game never ends cannot push later frames deeper, and a frame can be read again at any time.
 *
 * Labels need not nest with passes. When a zone ends below others, those close with it and open again one level up:
 *
 *     label A   |-----------|                     A > P,  then P,  then P > B,  then B
 *     pass  P        |------------------|
 *     label B                     |-----------|
 */
#include "core/gpu/step_walk.h"

#include <string.h>

#include "base/macros.h"

/* A zone becomes a span only if it takes 1/SPAN_SHARE of its batch. This bounds the number of spans in a batch. */
#define SPAN_SHARE 100
#define SPAN_MIN_NS (10 * NS_PER_US)

struct open_zone {
	const struct gpu_step *opener;
	size_t place;      /* The parent's place, if the tree had no room. */
	int64_t opened_ns; /* On the queue's `worked_ns`. */
	int64_t span_from_ns;
};

/* One queue in one frame. */
struct queue_walk {
	struct step_walk *walk;
	const struct span_sink *sink;
	const struct kept_batch *kept;
	int64_t at_ns;
	int64_t worked_ns; /* A clock that runs only inside batches. */
	size_t depth;
	struct open_zone open[ZONE_DEPTH_MAX];
};

static bool opens(enum gpu_step_kind kind)
{
	return kind == STEP_LABEL || kind == STEP_PASS || kind == STEP_QUEUE_LABEL;
}

static enum gpu_step_kind opener_of(enum gpu_step_kind end)
{
	return end == STEP_LABEL_END ? STEP_LABEL : end == STEP_PASS_END ? STEP_PASS : STEP_QUEUE_LABEL;
}

/* A queue's labels lie at the start of the batch. */
static bool is_timed(const struct gpu_step *step)
{
	return step->at_ns != ABSENT || step->kind == STEP_QUEUE_LABEL || step->kind == STEP_QUEUE_LABEL_END;
}

static struct kept_batch *next_of_queue(struct kept_batch *kept, const struct frame *frame)
{
	int32_t queue = kept->batch.queue;

	do
		kept = kept->next;
	while (kept && (kept->batch.queue != queue || !frame_holds_batch(frame, kept->batch.number)));
	return kept;
}

/* Marks as ignored any unmatched end, and both edges of zones that are too deep or untimed. Returns the zones'
 * number. */
static uint64_t pair_edges(struct kept_batch *first, const struct frame *frame)
{
	struct kept_step *innermost[STEP_PLAIN] = { 0 };
	uint64_t dropped = 0;
	size_t depth = 0;

	for (struct kept_batch *kept = first; kept; kept = next_of_queue(kept, frame)) {
		for (struct kept_step *edge = kept->steps; edge < kept->steps + kept->batch.step_count; edge++) {
			enum gpu_step_kind kind = edge->step.kind;

			edge->is_ignored = true;
			if (opens(kind)) {
				edge->outer = innermost[kind];
				innermost[kind] = edge;
				edge->is_ignored = !is_timed(&edge->step) || depth == ZONE_DEPTH_MAX;
				depth += !edge->is_ignored;
				dropped += edge->is_ignored;
			} else if (kind != STEP_PLAIN && innermost[opener_of(kind)]) {
				struct kept_step *opener = innermost[opener_of(kind)];

				innermost[opener_of(kind)] = opener->outer;
				if (opener->is_ignored)
					continue;
				depth--;
				opener->is_ignored = edge->is_ignored = !is_timed(&edge->step);
				dropped += edge->is_ignored;
			}
		}
	}
	return dropped;
}

static size_t place_below(const struct queue_walk *queue, size_t depth)
{
	return depth ? queue->open[depth - 1].place : ZONE_ROOT;
}

static bool has_own_place(const struct queue_walk *queue, size_t level)
{
	return queue->open[level].place != place_below(queue, level);
}

static void end_span(const struct queue_walk *queue, size_t level)
{
	const struct open_zone *zone = &queue->open[level];
	const struct gpu_batch *batch = &queue->kept->batch;
	int64_t origin_ns = queue->sink->origin_ns;

	if (!queue->kept->has_spans && has_own_place(queue, level) &&
	    queue->at_ns - zone->span_from_ns >= MAX((batch->end_ns - batch->start_ns) / SPAN_SHARE, SPAN_MIN_NS))
		span_store_add(queue->sink->store, SPAN_GPU_ZONE, batch->queue, queue->walk->tree->nodes[zone->place].run.name,
		               (struct interval){ MAX(zone->span_from_ns - origin_ns, 0), queue->at_ns - origin_ns });
}

static void push(struct queue_walk *queue, const struct gpu_step *opener)
{
	struct step_walk *walk = queue->walk;
	const struct gpu_batch *batch = &queue->kept->batch;
	size_t parent = place_below(queue, queue->depth);
	size_t place =
		zone_tree_child(walk->tree, parent, opener->kind == STEP_PASS ? ZONE_PASS : ZONE_LABEL, opener->name);
	struct gpu_use *use = &walk->gpu_uses[place];

	queue->open[queue->depth++] = (struct open_zone){ opener, place, queue->worked_ns, queue->at_ns };
	if (place == parent) {
		walk->dropped++;
		return;
	}
	walk->uses[place].calls++;
	if (walk->tree->nodes[place].run.kind == ZONE_PASS)
		use->pixels += opener->pixels;
	if (batch->calibrated) {
		use->delay_ns += MAX(queue->at_ns - batch->submitted_ns, 0);
		use->delayed_calls++;
	}
}

static void pop(struct queue_walk *queue)
{
	const struct open_zone *zone = &queue->open[--queue->depth];
	struct zone_use *use = &queue->walk->uses[zone->place];

	end_span(queue, queue->depth);
	if (has_own_place(queue, queue->depth))
		use->max_ns = MAX(use->max_ns, queue->worked_ns - zone->opened_ns);
}

/* Inserts a zone at `level`. If `opener` is NULL, removes the zone at that level instead. */
static void splice(struct queue_walk *queue, size_t level, const struct gpu_step *opener)
{
	const struct gpu_step *above[ZONE_DEPTH_MAX];
	size_t count = 0;

	for (; queue->depth > level + !opener; pop(queue))
		above[count++] = queue->open[queue->depth - 1].opener;
	if (opener)
		push(queue, opener);
	else
		pop(queue);
	while (count > 0)
		push(queue, above[--count]);
}

/* How many zones are open, up to the innermost of that kind. */
static size_t depth_of(const struct queue_walk *queue, enum gpu_step_kind kind)
{
	size_t depth = queue->depth;

	while (depth > 0 && queue->open[depth - 1].opener->kind != kind)
		depth--;
	return depth;
}

static void follow_edge(struct queue_walk *queue, const struct gpu_step *step)
{
	if (opens(step->kind)) {
		splice(queue, step->kind == STEP_QUEUE_LABEL ? depth_of(queue, STEP_QUEUE_LABEL) : queue->depth, step);
		return;
	}

	size_t depth = depth_of(queue, opener_of(step->kind));

	if (depth)
		splice(queue, depth - 1, NULL);
}

static void note_pass_pixels(const struct queue_walk *queue)
{
	size_t pass_depth = depth_of(queue, STEP_PASS);

	for (size_t level = 0; pass_depth && level < queue->depth; level++) {
		size_t place = queue->open[level].place;
		struct gpu_use *use = &queue->walk->gpu_uses[place];

		if (queue->walk->tree->nodes[place].run.kind == ZONE_LABEL)
			use->pixels = MAX(use->pixels, queue->open[pass_depth - 1].opener->pixels);
	}
}

/* Adds the time until `at_ns` to the innermost zone, and returns that length. Timestamps may be out of order. */
static int64_t run_until(struct queue_walk *queue, int64_t at_ns)
{
	int64_t length_ns = MAX(MIN(at_ns, queue->kept->batch.end_ns) - queue->at_ns, 0);

	queue->at_ns += length_ns;
	queue->worked_ns += length_ns;
	queue->walk->uses[place_below(queue, queue->depth)].self_ns += length_ns;
	return length_ns;
}

static void add_stretch(struct queue_walk *queue, const struct gpu_step *step)
{
	const struct counter_list *list = queue->walk->counter_list;
	struct gpu_use *use = &queue->walk->gpu_uses[place_below(queue, queue->depth)];
	int64_t length_ns = run_until(queue, step->at_ns);

	command_counts_add(&use->counts, &step->counts);
	use->recording_ns += step->recording_ns;
	if (!list || !step->counters) {
		if (step->counts.of[COMMAND_DRAW] || step->counts.of[COMMAND_DISPATCH])
			use->missed = UINT32_MAX;
		return;
	}
	use->measured |= step->counters->measured;
	use->missed |= ~step->counters->measured;
	use->measured_ns += length_ns;
	for (size_t i = 0; i < COUNTERS_MAX; i++)
		if (step->counters->measured >> i & 1)
			use->counters[i] += step->counters->of[i] * (list->at[i].is_level ? (double)length_ns : 1);
	note_pass_pixels(queue);
}

static void walk_batch(struct queue_walk *queue, struct kept_batch *kept)
{
	queue->kept = kept;
	queue->at_ns = kept->batch.start_ns;
	for (size_t level = 0; level < queue->depth; level++)
		queue->open[level].span_from_ns = queue->at_ns;
	for (const struct kept_step *edge = kept->steps; edge < kept->steps + kept->batch.step_count; edge++) {
		add_stretch(queue, &edge->step);
		if (queue->walk->has_zones && !edge->is_ignored)
			follow_edge(queue, &edge->step);
	}
	run_until(queue, kept->batch.end_ns);
	for (size_t level = 0; level < queue->depth; level++)
		end_span(queue, level);
	kept->is_read = kept->has_spans = true;
}

static void walk_queue(struct step_walk *walk, struct kept_batch *first, const struct frame *frame,
                       const struct span_sink *sink)
{
	struct queue_walk queue = { .walk = walk, .sink = sink };

	walk->dropped += pair_edges(first, frame);
	for (struct kept_batch *kept = first; kept; kept = next_of_queue(kept, frame))
		walk_batch(&queue, kept);
	while (queue.depth)
		pop(&queue);
}

static void roll_up(struct step_walk *walk)
{
	zone_tree_roll_up(walk->tree, walk->uses);
	for (size_t place = walk->tree->last; place > ZONE_ROOT; place--) {
		const struct gpu_use *use = &walk->gpu_uses[place];
		struct gpu_use *parent = &walk->gpu_uses[walk->tree->nodes[place].parent];

		command_counts_add(&parent->counts, &use->counts);
		parent->recording_ns += use->recording_ns;
		parent->measured |= use->measured;
		parent->missed |= use->missed;
		parent->measured_ns += use->measured_ns;
		for (size_t i = 0; use->measured && i < COUNTERS_MAX; i++)
			parent->counters[i] += use->counters[i];
	}
}

void step_walk_frame(struct step_walk *walk, struct step_store *store, const struct frame *frame,
                     const struct span_sink *sink)
{
	uint32_t whole_batches = 0;

	memset(walk->uses, 0, (walk->tree->last + 1) * sizeof(walk->uses[0]));
	memset(walk->gpu_uses, 0, (walk->tree->last + 1) * sizeof(walk->gpu_uses[0]));
	walk->dropped = 0;
	for (struct kept_batch *kept = store->first; kept; kept = kept->next)
		kept->is_read = false;
	for (struct kept_batch *kept = store->first; kept; kept = kept->next) {
		if (!frame_holds_batch(frame, kept->batch.number))
			continue;
		whole_batches += !kept->batch.lacks_steps;
		walk->dropped += kept->batch.dropped_zones;
		if (!kept->is_read)
			walk_queue(walk, kept, frame, sink);
	}
	walk->is_whole = whole_batches == frame->batches;
	roll_up(walk);
}
