/* A recorded query runs at every submission, and must have been reset before each. Outside a pass, a buffer resets the
 * chunks that it takes. For those taken inside one, the submit hook sends resets ahead, which is safe only for a buffer
 * that is never pending twice. So one for simultaneous use takes none there, and its runs stay apart only on one
 * queue. */
#include "layer/buffers/trail.h"

#include "base/clock.h"
#include "layer/buffers/buffer.h"
#include "layer/presents.h"

/* Buffers are recorded ahead of their frames, and a frame counts only if all of its buffers had the same turn. */
#define TURN_PRESENTS 8
/* Stray ends of labels, and the game's queries, add steps that no cap on zones bounds. */
#define STEPS_MAX 8192

static void choose_stores(struct command_buffer *buffer, struct family_stock *family)
{
	struct trail *trail = &buffer->trail;
	bool is_simultaneous = buffer->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;

	trail->gathers =
		(family->stores[QUERY_STATISTICS].pool ? 1 << QUERY_STATISTICS : 0) | (family->turns ? 1 << QUERY_HARDWARE : 0);
	if (buffer->is_protected)
		return;
	trail->is_simultaneous = is_simultaneous;
	trail->is_shared = is_simultaneous && (buffer->is_secondary || family->queue_count > 1);
	if (trail->is_shared)
		return;
	trail->supplies[QUERY_TIMESTAMP].store = &family->stores[QUERY_TIMESTAMP];
	trail->supplies[QUERY_STATISTICS].store =
		family->stores[QUERY_STATISTICS].pool ? &family->stores[QUERY_STATISTICS] : NULL;
	/* Only another buffer can reset these, and a primary and its secondaries would have to share a turn. */
	if (family->turns && !is_simultaneous && !buffer->is_secondary)
		trail->supplies[QUERY_HARDWARE].store =
			&family->stores[QUERY_HARDWARE + presents_count() / TURN_PRESENTS % family->turns];
}

void trail_begin(struct command_buffer *buffer)
{
	struct trail *trail = &buffer->trail;
	struct stock *stock = buffer->device->stock;
	struct family_stock *family = stock ? stock_family(stock, buffer->family) : NULL;

	if (!family)
		return;
	trail->stock = stock;
	trail->views = 1;
	trail->recorder = pthread_self();
	trail->cpu_before_ns = clock_thread_cpu_ns();
	choose_stores(buffer, family);
	buffer->wants_work_notice = true;
}

void trail_clear(struct trail *trail)
{
	if (!trail->stock)
		return;
	for (struct query_chunk *chunk = trail->chunks, *next; chunk; chunk = next) {
		next = chunk->next;
		stock_release_chunk(chunk);
	}
	for (struct step_block *block = trail->first_block, *next; block; block = next) {
		next = block->next;
		stock_release_block(trail->stock, block);
	}
	*trail = (struct trail){ 0 };
}

static bool can_record(const struct trail *trail)
{
	return trail->place == PLACE_OUTSIDE || trail->place == PLACE_INSIDE;
}

static bool ensure_queries(struct command_buffer *buffer, enum query_kind kind, uint32_t count)
{
	struct trail *trail = &buffer->trail;
	struct query_supply *supply = &trail->supplies[kind];

	if (!supply->store)
		return false;
	if (supply->end - supply->next >= count)
		return true;
	if (trail->is_simultaneous && trail->place != PLACE_OUTSIDE)
		return false;

	struct query_chunk *chunk = trail->place == PLACE_OUTSIDE ? stock_take_bare_chunk(supply->store) : NULL;

	if (!chunk && trail->is_simultaneous)
		stock_report(trail->stock, TROUBLE_NO_QUERIES);
	else if (!chunk)
		chunk = stock_take_chunk(trail->stock, supply->store);
	if (!chunk) {
		supply->store = NULL;
		/* A frame with half of its zones would mislead. A secondary's are details of its pass. */
		trail->is_lost |= kind == QUERY_TIMESTAMP && !buffer->is_secondary;
		return false;
	}
	chunk->next = trail->chunks;
	trail->chunks = chunk;
	supply->next = chunk->first;
	supply->end = chunk->first + supply->store->chunk_queries;
	if (!chunk->reset)
		buffer->vk->CmdResetQueryPool(buffer->handle, supply->store->pool, chunk->first, supply->store->chunk_queries);
	return true;
}

static struct query_span take_queries(struct command_buffer *buffer, enum query_kind kind)
{
	struct trail *trail = &buffer->trail;
	struct query_supply *supply = &trail->supplies[kind];

	if (!can_record(trail) || !ensure_queries(buffer, kind, trail->views))
		return (struct query_span){ 0 };
	supply->next += trail->views;
	return (struct query_span){ supply->store, supply->next - trail->views, trail->views };
}

void trail_stock_up(struct command_buffer *buffer)
{
	const struct trail *trail = &buffer->trail;

	/* A driver may reset statistics with a shader, which is best kept out of the game's own query. */
	for (int kind = 0; kind < QUERY_HARDWARE; kind++)
		if (trail->supplies[kind].store && (kind != QUERY_STATISTICS || !trail->rival.is_open))
			ensure_queries(buffer, kind, trail->supplies[kind].store->chunk_queries / 2);
}

void trail_cover(struct command_buffer *buffer, enum query_kind kind)
{
	struct trail *trail = &buffer->trail;
	struct query_span *span = &trail->open[kind];

	if (!((trail->gathers & ~trail->missed) >> kind & 1) || span->store)
		return;
	if (kind != QUERY_STATISTICS || !trail->rival.is_open)
		*span = take_queries(buffer, kind);
	if (span->store)
		buffer->vk->CmdBeginQuery(buffer->handle, span->store->pool, span->first, 0);
	else
		trail->missed |= 1 << kind;
}

static struct query_span write_timestamp(struct command_buffer *buffer)
{
	struct query_span span = take_queries(buffer, QUERY_TIMESTAMP);

	if (span.store)
		buffer->vk->CmdWriteTimestamp(buffer->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, span.store->pool,
		                              span.first);
	return span;
}

/* Lavapipe takes a timestamp only when it next rasterises, and so after the work that follows. A barrier makes it do
 * so at once, unless it ends the buffer; in a pass, where none is allowed, so does a second timestamp. */
static void settle_timestamp(struct command_buffer *buffer, bool is_last)
{
	bool is_outside = buffer->trail.place == PLACE_OUTSIDE;

	if (!device_is_software(buffer->device))
		return;
	if (is_outside)
		buffer->vk->CmdPipelineBarrier(buffer->handle, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
		                               VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
	if (!is_outside || is_last)
		write_timestamp(buffer);
}

static void time_step(struct command_buffer *buffer, struct step *step, bool is_last)
{
	struct trail *trail = &buffer->trail;
	/* A label with nothing in it may hold commands that we do not see. */
	bool is_due = trail->has_work || trail->follows_untimed || (trail->follows_opening && step_closes(step->kind));
	/* The rest of a pass's time goes to the pass, so most secondaries need no timestamp. */
	bool is_idle = buffer->is_secondary && step->kind == STEP_PLAIN && !trail->zones && !trail->gathers;

	if (is_due && !is_idle)
		step->queries[QUERY_TIMESTAMP] = write_timestamp(buffer);
	if (step->queries[QUERY_TIMESTAMP].store) {
		settle_timestamp(buffer, is_last);
		trail->follows_untimed = false;
	} else {
		step->shares_time = !trail->has_work;
		trail->follows_untimed |= trail->has_work;
	}
}

static struct step *append(struct trail *trail, const struct step *step)
{
	if (trail->step_count % BLOCK_STEPS == 0) {
		struct step_block *block = trail->step_count < STEPS_MAX ? stock_take_block(trail->stock) : NULL;

		if (!block) {
			trail->is_lost = true;
			stock_report(trail->stock, TROUBLE_NO_ROOM);
			return NULL;
		}
		*(trail->last_block ? &trail->last_block->next : &trail->first_block) = block;
		trail->last_block = block;
	}

	struct step *kept = &trail->last_block->steps[trail->step_count++ % BLOCK_STEPS];

	*kept = *step;
	return kept;
}

/* A buffer may pass from one thread to another, whose clock is another. */
static int64_t take_recording_ns(struct trail *trail)
{
	int64_t before_ns = trail->cpu_before_ns;
	bool is_same_thread = pthread_equal(trail->recorder, pthread_self());

	trail->recorder = pthread_self();
	trail->cpu_before_ns = clock_thread_cpu_ns();
	return is_same_thread ? trail->cpu_before_ns - before_ns : 0;
}

static struct step *add_step(struct command_buffer *buffer, enum gpu_step_kind kind, bool is_last)
{
	struct trail *trail = &buffer->trail;
	struct step step = { .kind = kind, .missed = trail->missed, .recording_ns = take_recording_ns(trail) };

	for (int query = QUERY_STATISTICS; query < QUERY_KIND_COUNT; query++) {
		step.queries[query] = trail->open[query];
		if (trail->open[query].store)
			buffer->vk->CmdEndQuery(buffer->handle, trail->open[query].store->pool, trail->open[query].first);
		trail->open[query].store = NULL;
	}
	if (!trail->is_lost)
		time_step(buffer, &step, is_last);
	for (int command = 0; command < COMMAND_KIND_COUNT; command++)
		step.counts.of[command] = buffer->counts.of[command] - trail->counts_before.of[command];
	step.counts.uploaded_bytes = buffer->counts.uploaded_bytes - trail->counts_before.uploaded_bytes;
	trail->counts_before = buffer->counts;
	trail->missed = 0;
	trail->has_work = false;
	trail->follows_opening = step_opens(kind);
	buffer->wants_work_notice = true;
	return append(trail, &step);
}

struct step *trail_add_step(struct command_buffer *buffer, enum gpu_step_kind kind)
{
	return add_step(buffer, kind, false);
}

void trail_end(struct command_buffer *buffer)
{
	const struct trail *trail = &buffer->trail;
	bool runs_shaders = buffer->counts.of[COMMAND_DRAW] || buffer->counts.of[COMMAND_DISPATCH];

	add_step(buffer, STEP_PLAIN, true);
	/* One that holds only a barrier, as translation layers keep for each queue, loses nothing. */
	if (trail->is_shared && (trail->zones || (trail->gathers && runs_shaders)))
		stock_report(trail->stock, TROUBLE_SHARED_BUFFER);
}

void trail_add_secondary(struct trail *trail, struct trail *secondary)
{
	struct trail_walk walk = { 0 };
	bool has_run = atomic_exchange(&secondary->has_run, true);

	if (secondary->chunks || secondary->secondary_count) {
		secondary->next_secondary = trail->first_secondary;
		trail->first_secondary = secondary;
		trail->secondary_count++;
	}
	trail->is_lost |= secondary->is_lost;
	trail->dropped_zones += secondary->dropped_zones;
	for (const struct step *step; (step = trail_next(secondary, &walk));) {
		struct step *copy = append(trail, step);

		if (copy && has_run)
			copy->recording_ns = 0;
	}
}
