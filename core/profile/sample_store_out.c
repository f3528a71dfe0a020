#include <string.h>

#include "base/sorted.h"
#include "core/profile/sample_store_private.h"

#define FLUSH_EVERY_NS (100 * NS_PER_MS)
#define EMIT_FRAMES_EVERY_NS (250 * NS_PER_MS)
/* Far longer than the gap between two samples of a living thread. */
#define SILENT_NS (5 * NS_PER_S)

static size_t first_frame_after(const struct sample_store *store, int64_t at_ns)
{
	size_t at;

	SORTED_SEARCH(at, store->frames.count, store->frames.at[at].span.end_ns > at_ns);
	return at;
}

static const struct known_frame *frame_at(const struct sample_store *store, int64_t at_ns)
{
	size_t at = first_frame_after(store, at_ns);

	return at < store->frames.count && store->frames.at[at].span.start_ns <= at_ns ? &store->frames.at[at] : NULL;
}

/* A wait that merely spans a slow frame, as an idle worker's does, is not part of that frame. */
static const struct known_frame *frame_of_wait(const struct sample_store *store, const struct stack_entry *wait)
{
	int64_t middle_ns = wait->end_ns - wait->length_ns / 2;
	const struct known_frame *middle = frame_at(store, middle_ns), *last = frame_at(store, wait->end_ns);

	if (middle && middle->is_slow && middle->span.end_ns - middle->window_start_ns >= wait->length_ns / 2)
		return middle;
	if (last && last->is_slow && middle_ns < last->window_start_ns)
		return NULL;
	return last;
}

static void emit_entry(struct sample_store *store, struct thread_stack_log *stack_log, const struct stack_entry *entry)
{
	bool is_wait = entry->doing != CAUSE_CPU;
	const struct known_frame *frame = is_wait ? frame_of_wait(store, entry) : frame_at(store, entry->end_ns);
	struct sample_event event = { .kind = SAMPLE_EVENT_SAMPLE };

	if (!stack_log->is_name_emitted && stack_log->name[0]) {
		struct sample_event naming = { SAMPLE_EVENT_THREAD, .thread.tid = stack_log->tid };

		memcpy(naming.thread.name, stack_log->name, sizeof(naming.thread.name));
		store_emit(store, &naming);
		stack_log->is_name_emitted = true;
	}
	event.sample = (struct placed_sample){
		.t_ns = store_t_of(store, is_wait ? entry->wait.start_ns : entry->end_ns),
		.length_ns = entry->length_ns,
		.frame = frame ? frame->number : 0,
		.tid = stack_log->tid,
		.stack = entry->stack,
		.zone = stack_log_zone_at(stack_log, is_wait ? entry->wait.seen_ns : entry->end_ns),
		.doing = entry->doing,
		.in_slow_frame = frame && frame->is_slow,
		.holder = is_wait ? entry->wait.holder : 0,
		.holder_stack = is_wait ? entry->wait.holder_stack : 0,
	};
	if (!is_wait)
		memcpy(event.sample.events, entry->events, sizeof(entry->events));
	store_emit(store, &event);
	if (frame && frame->feeds_baseline)
		stack_log_learn(stack_log, entry, store->learnt_frames);
}

static void emit_entries(struct sample_store *store, struct thread_stack_log *stack_log, struct stack_entries *entries,
                         int64_t until_ns)
{
	for (; entries->emitted < entries->all.count && entries->all.at[entries->emitted].end_ns < until_ns;
	     entries->emitted++) {
		const struct stack_entry *entry = &entries->all.at[entries->emitted];

		/* Without a stack, a wait for anything but a lock adds nothing to the frames' parts. */
		if (entry->stack || entry->doing == CAUSE_CPU || entry->doing == CAUSE_LOCK)
			emit_entry(store, stack_log, entry);
	}
}

/* Runs as soon as the samples are complete, because the holder's samples are not kept for long. */
static void find_holder_stacks(struct sample_store *store, struct thread_stack_log *stack_log, int64_t until_ns)
{
	for (size_t i = stack_log->waits.emitted;
	     i < stack_log->waits.all.count && stack_log->waits.all.at[i].end_ns < until_ns; i++) {
		struct stack_entry *wait = &stack_log->waits.all.at[i];

		if (!wait->wait.is_holder_placed)
			wait->wait.holder_stack = store_find_holder_stack(store, wait, until_ns).stack;
		wait->wait.is_holder_placed = true;
	}
}

static void emit_frames(struct sample_store *store)
{
	if (store->open_run.count)
		store_emit(store, &(struct sample_event){ SAMPLE_EVENT_FRAMES, .frames = store->open_run });
	store->open_run.count = 0;
}

static void flush_frames(struct sample_store *store, int64_t until_ns)
{
	struct sampled_frames *open_run = &store->open_run;

	for (size_t past = first_frame_after(store, until_ns); store->frames_emitted < past; store->frames_emitted++) {
		struct known_frame *frame = &store->frames.at[store->frames_emitted];
		int64_t start_t_ns = store_t_of(store, frame->span.start_ns), end_t_ns = store_t_of(store, frame->span.end_ns);

		frame->feeds_baseline &= store->frames_emitted + PENDING_KEPT < store->frames.count;
		store->learnt_frames += frame->feeds_baseline;
		if (frame->is_slow || start_t_ns != open_run->end_t_ns ||
		    end_t_ns - open_run->start_t_ns > EMIT_FRAMES_EVERY_NS)
			emit_frames(store);
		if (!open_run->count)
			*open_run = (struct sampled_frames){ frame->number, 0, start_t_ns, 0, frame->is_slow };
		open_run->count++;
		open_run->end_t_ns = end_t_ns;
		if (frame->is_slow)
			emit_frames(store);
	}
}

static void flush_until(struct sample_store *store, int64_t until_ns)
{
	flush_frames(store, until_ns);
	/* Emit the open run now, because the game may present no more frames. */
	if (store->frames_emitted == store->frames.count)
		emit_frames(store);
	for (size_t i = 0; i < store->stack_logs.count; i++) {
		struct thread_stack_log *stack_log = &store->stack_logs.at[i];

		find_holder_stacks(store, stack_log, MAX(store->complete_ns, until_ns));
		emit_entries(store, stack_log, &stack_log->running, until_ns);
		emit_entries(store, stack_log, &stack_log->waits, until_ns);
	}
	if (store->lost)
		store_emit(store, &(struct sample_event){ SAMPLE_EVENT_LOST, .lost = store->lost });
	store->lost = 0;
	store->emitted_until_ns = MAX(store->emitted_until_ns, until_ns);
}

static void forget(struct sample_store *store, int64_t now_ns, int64_t unjudged_ns)
{
	size_t count = store->frames.count, kept = 0;
	int64_t old_ns = MIN(store->emitted_until_ns, now_ns - HOLD_NS);
	int64_t asked_from_ns = count ? store->frames.at[count - MIN(count, PENDING_KEPT)].span.start_ns : unjudged_ns;
	size_t old_frames = first_frame_after(store, old_ns - HOLD_NS);

	for (size_t i = 0; i < store->stack_logs.count; i++) {
		struct thread_stack_log *stack_log = &store->stack_logs.at[i];
		bool is_silent = now_ns - stack_log->last_seen_ns > SILENT_NS;

		stack_log_forget(stack_log, old_ns, MIN(old_ns, asked_from_ns));
		if ((stack_log->has_ended || is_silent) && stack_log->last_seen_ns < old_ns &&
		    stack_log->running.emitted == stack_log->running.all.count &&
		    stack_log->waits.emitted == stack_log->waits.all.count)
			stack_log_finish(stack_log);
		else
			store->stack_logs.at[kept++] = *stack_log;
	}
	store->stack_logs.count = kept;
	ARRAY_DROP(store->frames, old_frames);
	store->frames_emitted -= old_frames;
}

void sample_store_flush(struct sample_store *store, int64_t now_ns, int64_t unjudged_ns, bool has_ended, bool all)
{
	if (!store_is_on(store) || (!all && now_ns - store->flushed_ns < FLUSH_EVERY_NS))
		return;
	if (!store->sampled_from_ns)
		store->sampled_from_ns = now_ns;
	store->flushed_ns = now_ns;

	int64_t until_ns = MAX(now_ns - HOLD_NS, all ? MIN(store->complete_ns, now_ns) : 0);

	if (has_ended || now_ns - unjudged_ns < HOLD_NS)
		until_ns = MIN(until_ns, unjudged_ns);

	const struct known_frame *split = frame_at(store, until_ns);

	/* A frame that feeds the baseline must be emitted whole. */
	flush_until(store, split && split->feeds_baseline ? split->span.start_ns : until_ns);
	forget(store, now_ns, unjudged_ns);
}

void sample_store_stop(struct sample_store *store, int64_t at_ns)
{
	if (!store_is_on(store))
		return;
	for (size_t i = 0; i < store->stack_logs.count; i++)
		stack_log_end_wait(&store->stack_logs.at[i], at_ns);
	flush_until(store, WAIT_IS_OPEN);
	store_drop_stack_logs(store);
	store->frames.count = store->frames_emitted = 0;
	store->period_ns = store->sampled_from_ns = store->complete_ns = store->emitted_until_ns = store->flushed_ns = 0;
}
