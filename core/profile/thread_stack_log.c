/* A thread sample has a wait state only if the thread has run since the last sample. So a wait begins at a sample that
 * finds the thread blocked, and ends at the next sample with a wait state. The thread's timeline shows how far the wait
 * extends into the gap at either end:
 *
 *     samples    |       |       |       |       |
 *     thread   running  ###################  running
 *                   head ^ seen           tail */
#include "core/profile/thread_stack_log.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/sorted.h"

#define EMITTED_MAX 2048
#define SELF_SPANS_MAX 131072
/* In a longer gap between samples, each of the thread's timeslices may have ended a separate wait. */
#define CLOSE_GAP_NS (16 * NS_PER_MS)

void stack_log_finish(struct thread_stack_log *stack_log)
{
	free(stack_log->running.all.at);
	free(stack_log->waits.all.at);
	free(stack_log->self_spans.at);
	free(stack_log->usual.at);
}

static struct stack_entry *open_wait(struct thread_stack_log *stack_log)
{
	struct stack_entry *last =
		stack_log->waits.all.count ? &stack_log->waits.all.at[stack_log->waits.all.count - 1] : NULL;

	return last && last->end_ns == WAIT_IS_OPEN ? last : NULL;
}

void stack_log_end_wait(struct thread_stack_log *stack_log, int64_t at_ns)
{
	struct stack_entry *wait = open_wait(stack_log);

	if (!wait)
		return;
	wait->end_ns = MAX(at_ns, wait->wait.seen_ns);
	wait->length_ns = wait->end_ns - wait->wait.start_ns;
}

static int64_t blocked_ns(const struct slice *slice, struct interval gap)
{
	float length_ns = (float)(slice->end_ns - slice->start_ns);
	float share = 1 - (slice->running_ns + slice->times.ns[CAUSE_PREEMPTED]) / length_ns;
	int64_t inside_ns = MIN(slice->end_ns, gap.end_ns) - MAX(slice->start_ns, gap.start_ns);

	return share > 0 && inside_ns > 0 ? (int64_t)(share * (float)inside_ns) : 0;
}

struct gap_edges {
	int64_t tail_ns, head_ns;
};

static struct gap_edges measure_gap(const struct timeline *timeline, struct interval gap, uint32_t timeslices,
                                    bool is_blocked_at_both)
{
	size_t first;

	SORTED_SEARCH(first, timeline->count, timeline->slices[first].end_ns > gap.start_ns);
	if (first == timeline->count)
		return (struct gap_edges){ 0 };

	int64_t waits = gap.end_ns - gap.start_ns > CLOSE_GAP_NS ? MAX(timeslices, 1) : 1;

	if (is_blocked_at_both && first == timeline->count - 1)
		waits = MAX(timeslices, 1) + INT64_C(1);
	return (struct gap_edges){ blocked_ns(&timeline->slices[first], gap) / waits,
		                       blocked_ns(&timeline->slices[timeline->count - 1], gap) / waits };
}

void stack_log_add_thread_sample(struct thread_stack_log *stack_log, const struct thread_state *state,
                                 const struct thread_sample *thread_sample, int64_t before_ns, int64_t cpu_before_ns)
{
	enum cause doing = activity_cause(state->activity);
	bool is_blocked = doing != CAUSE_CPU && doing != CAUSE_UNATTRIBUTED, was_blocked = open_wait(stack_log) != NULL;
	struct gap_edges edges = { 0 };

	if (state->ended) {
		stack_log_end_wait(stack_log, before_ns);
		return;
	}
	if (!thread_sample->wait_state && was_blocked)
		return;
	if (thread_sample->wait_state)
		edges = measure_gap(&state->timeline, (struct interval){ before_ns, thread_sample->at_ns },
		                    thread_sample->timeslices, was_blocked && is_blocked);

	/* The thread may have been woken long before it got a processor. */
	int64_t woken_by_ns = thread_sample->at_ns - (thread_sample->cpu_ns - cpu_before_ns) - thread_sample->delay_ns;

	stack_log_end_wait(stack_log, MIN(before_ns + edges.tail_ns, woken_by_ns));
	if (is_blocked && ARRAY_HAS_ROOM(stack_log->waits.all, STACK_ENTRIES_MAX))
		stack_log->waits.all.at[stack_log->waits.all.count++] = (struct stack_entry){
			.end_ns = WAIT_IS_OPEN,
			.doing = doing,
			.wait = { .start_ns = thread_sample->at_ns - edges.head_ns,
			          .seen_ns = thread_sample->at_ns,
			          .holder = thread_sample->wait_state ? thread_sample->wait_state->holder : 0 },
		};
}

static bool add_wait_stack(struct thread_stack_log *stack_log, const struct sample *sample)
{
	struct stack_entry *waits = stack_log->waits.all.at;
	size_t after;

	SORTED_SEARCH(after, stack_log->waits.all.count, waits[after].wait.seen_ns > sample->at_ns);
	if (after <= stack_log->waits.emitted || waits[after - 1].stack)
		return false;
	waits[after - 1].stack = sample->stack;
	if (sample->holder)
		waits[after - 1].wait.holder = sample->holder;
	return true;
}

bool stack_log_add_sample(struct thread_stack_log *stack_log, const struct sample *sample)
{
	if (sample->doing != CAUSE_CPU)
		return add_wait_stack(stack_log, sample);
	if (!ARRAY_HAS_ROOM(stack_log->running.all, STACK_ENTRIES_MAX))
		return false;

	struct stack_entry *entry = &stack_log->running.all.at[stack_log->running.all.count++];

	*entry = (struct stack_entry){ .end_ns = sample->at_ns, .length_ns = sample->cpu_ns, .stack = sample->stack };
	entry->doing = CAUSE_CPU;
	memcpy(entry->events, sample->events, sizeof(entry->events));
	return true;
}

void stack_log_add_self_span(struct thread_stack_log *stack_log, uint32_t zone, struct interval span)
{
	if (span.end_ns > span.start_ns && ARRAY_HAS_ROOM(stack_log->self_spans, SELF_SPANS_MAX))
		stack_log->self_spans.at[stack_log->self_spans.count++] = (struct logged_self_span){ span, zone };
}

static size_t first_self_span_after(const struct thread_stack_log *stack_log, int64_t at_ns)
{
	size_t at;

	SORTED_SEARCH(at, stack_log->self_spans.count, stack_log->self_spans.at[at].span.end_ns > at_ns);
	return at;
}

uint32_t stack_log_zone_at(const struct thread_stack_log *stack_log, int64_t at_ns)
{
	size_t at = first_self_span_after(stack_log, at_ns);

	return at < stack_log->self_spans.count && stack_log->self_spans.at[at].span.start_ns <= at_ns
	           ? stack_log->self_spans.at[at].zone
	           : 0;
}

void stack_log_learn(struct thread_stack_log *stack_log, const struct stack_entry *entry, uint32_t learnt_frames)
{
	if (stack_log->usual.count == USUAL_ENTRIES_MAX) {
		stack_log->usual_from_frames = stack_log->usual.at[USUAL_ENTRIES_MAX / 4].learnt_frames;
		ARRAY_DROP(stack_log->usual, USUAL_ENTRIES_MAX / 4);
	}
	if (ARRAY_HAS_ROOM(stack_log->usual, USUAL_ENTRIES_MAX))
		stack_log->usual.at[stack_log->usual.count++] =
			(struct usual_entry){ entry->stack, entry->doing, (float)entry->length_ns, learnt_frames };
}

/* Bounds the memory for a frame of any length by merging short neighbours. Two running samples become one with their
 * summed time. Of two waits, the longer is kept. */
static void coarsen(struct stack_entries *entries)
{
	struct stack_entry *all = entries->all.at;
	int64_t total_ns = 0;
	size_t kept = 0;

	for (size_t i = 0; i < entries->emitted; i++)
		total_ns += all[i].length_ns;
	for (size_t i = 1; i < entries->all.count; i++) {
		if (i >= entries->emitted || all[kept].length_ns + all[i].length_ns > 4 * total_ns / (int64_t)entries->emitted)
			all[++kept] = all[i];
		else if (all[i].doing == CAUSE_CPU)
			all[kept].length_ns += all[i].length_ns;
		else if (all[i].length_ns > all[kept].length_ns)
			all[kept] = all[i];
	}
	entries->emitted -= entries->all.count - (kept + 1);
	entries->all.count = kept + 1;
}

static void forget_entries(struct stack_entries *entries, int64_t before_ns)
{
	size_t first;

	SORTED_SEARCH(first, entries->emitted, entries->all.at[first].end_ns >= before_ns);
	ARRAY_DROP(entries->all, first);
	entries->emitted -= first;
	if (entries->emitted > EMITTED_MAX)
		coarsen(entries);
}

void stack_log_forget(struct thread_stack_log *stack_log, int64_t spans_before_ns, int64_t entries_before_ns)
{
	const struct stack_entries *waits = &stack_log->waits;

	/* A wait's zone is looked up when it has ended. */
	if (waits->emitted < waits->all.count)
		spans_before_ns = MIN(spans_before_ns, waits->all.at[waits->emitted].wait.seen_ns);
	ARRAY_DROP(stack_log->self_spans, first_self_span_after(stack_log, spans_before_ns));
	forget_entries(&stack_log->running, entries_before_ns);
	forget_entries(&stack_log->waits, entries_before_ns);
}

float stack_log_usual_sample_ns(const struct thread_stack_log *stack_log)
{
	float total_ns = 0, count = 0;

	for (size_t i = 0; i < stack_log->usual.count; i++) {
		if (stack_log->usual.at[i].doing == CAUSE_CPU) {
			total_ns += stack_log->usual.at[i].ns;
			count++;
		}
	}
	return total_ns / MAX(count, 1);
}

void stack_log_weigh(const struct thread_stack_log *stack_log, struct interval stretch, uint32_t set,
                     struct stack_growth *growth)
{
	for (size_t i = 0; set & ACTIVITY_BIT(CAUSE_CPU) && i < stack_log->running.all.count; i++) {
		const struct stack_entry *entry = &stack_log->running.all.at[i];

		if (entry->end_ns >= stretch.start_ns && entry->end_ns < stretch.end_ns)
			stack_growth_add(growth, entry->stack, false, (float)entry->length_ns);
	}
	for (size_t i = 0; i < stack_log->waits.all.count; i++) {
		const struct stack_entry *entry = &stack_log->waits.all.at[i];
		int64_t inside_ns = MIN(entry->end_ns, stretch.end_ns) - MAX(entry->wait.start_ns, stretch.start_ns);

		if (set & ACTIVITY_BIT(entry->doing) && inside_ns > 0)
			stack_growth_add(growth, entry->stack, true, (float)inside_ns);
	}
}

void stack_log_weigh_usual(const struct thread_stack_log *stack_log, size_t frames, uint32_t learnt_frames,
                           uint32_t set, struct stack_growth *growth)
{
	float factor = -(float)frames / (float)MAX(learnt_frames - stack_log->usual_from_frames, 1);

	for (size_t i = 0; i < stack_log->usual.count; i++) {
		const struct usual_entry *entry = &stack_log->usual.at[i];

		if (set & ACTIVITY_BIT(entry->doing))
			stack_growth_add(growth, entry->stack, entry->doing != CAUSE_CPU, entry->ns * factor);
	}
}
