/* A thread's notes cut its time into self spans, each in one innermost zone. A self span is counted when the frame in
 * which it ends is judged, since only then does the thread's timeline show what it waited for. So a zone that is open
 * for long has its time counted as its children close.
 *
 *     update      |---------------------------|
 *     physics          |-------|
 *     self spans  | u  |   p   |      u       | */
#include "core/zones/cpu_zones.h"

#include <string.h>

#include "base/macros.h"
#include "core/blame/detail.h"

/* A call that does work may also block, but most of its time is running. */
#define ACTIVITIES_WORKING_CALLS (causes_with(TRAIT_DRIVER_WORK) | ACTIVITY_BIT(CAUSE_OVERLAY))

/* Splits a self span among causes. Its time off the processor is exact. The thread's timeline gives the reasons. */
static struct parts split_self_span(const struct self_span *self_span, const struct threads *threads,
                                    const struct intervals *gpu_busy)
{
	int64_t length_ns = self_span->span.end_ns - self_span->span.start_ns, off_ns = length_ns - self_span->used.cpu_ns;
	const struct thread_state *thread = off_ns ? threads_find(threads, self_span->tid) : NULL;
	struct activity_times seen = { 0 }, waits = { 0 };
	uint32_t set = ACTIVITIES_ANYTHING & ~(ACTIVITIES_CODE | ACTIVITIES_WORKING_CALLS);

	if (!off_ns)
		return (struct parts){ .ns[CAUSE_CPU] = length_ns };
	if (thread)
		timeline_sum(&thread->timeline, self_span->span, gpu_busy, &seen);
	if (activity_times_total(&seen, set) <
	    MIN((float)off_ns / 2, activity_times_total(&seen, ACTIVITIES_WORKING_CALLS)))
		set |= ACTIVITIES_WORKING_CALLS;

	float seen_off_ns = (float)off_ns * MIN(activity_times_total(&seen, ACTIVITIES_ANYTHING) / (float)length_ns, 1);

	if (activity_times_total(&seen, set) > 0)
		activity_times_add(&waits, &seen, set, seen_off_ns / activity_times_total(&seen, set));

	struct parts parts = activity_times_to_parts(&waits, off_ns);

	parts.ns[CAUSE_CPU] += self_span->used.cpu_ns;
	return parts;
}

static void settle(struct cpu_zones *zones, const struct self_span *self_span, const struct threads *threads,
                   const struct intervals *gpu_busy)
{
	struct zone_use *use = &zones->uses[self_span->place];
	struct parts parts = split_self_span(self_span, threads, gpu_busy);

	use->calls += self_span->opens;
	use->self_ns += self_span->span.end_ns - self_span->span.start_ns;
	use->max_ns = MAX(use->max_ns, self_span->call_ns);
	for (size_t place = self_span->place; place != ZONE_ROOT; place = zones->tree.nodes[place].parent) {
		struct zone *zone = &zones->tree.nodes[place].run;

		parts_add(&zone->cpu.parts, &parts);
		zone->cpu.running_ns += self_span->used.cpu_ns;
		zone->cpu.messages += self_span->used.messages;
		zone->cpu.allocations += self_span->used.allocations;
		zone->cpu.allocated_bytes += self_span->used.allocated_bytes;
	}
}

static void settle_all(struct cpu_zones *zones, const struct threads *threads)
{
	for (size_t i = 0; i < zones->self_span_count; i++)
		settle(zones, &zones->self_spans[i], threads, NULL);
	zones->self_span_count = 0;
}

static void clear_uses(const struct cpu_zones *zones, struct zone_use *uses)
{
	memset(uses, 0, (zones->tree.last + 1) * sizeof(*uses));
}

void cpu_zones_flush(struct cpu_zones *zones, const struct threads *threads)
{
	settle_all(zones, threads);
	zone_tree_roll_up(&zones->tree, zones->uses);
	zone_tree_add_uses(&zones->tree, zones->uses);
	clear_uses(zones, zones->uses);
}

/* The layer serves no more threads at once than fit here, so the thread that was silent longest has probably ended. */
static struct zone_thread *get_thread(struct cpu_zones *zones, int32_t tid)
{
	struct zone_thread *stalest = zones->threads;

	for (struct zone_thread *thread = zones->threads; thread < zones->threads + zones->thread_count; thread++) {
		if (thread->tid == tid)
			return thread;
		if (thread->at_ns < stalest->at_ns)
			stalest = thread;
	}

	struct zone_thread *added =
		zones->thread_count < ZONE_THREADS_MAX ? &zones->threads[zones->thread_count++] : stalest;

	*added = (struct zone_thread){ .tid = tid };
	return added;
}

static size_t place_below(const struct zone_thread *thread, size_t depth)
{
	return depth ? thread->open[depth - 1].place : ZONE_ROOT;
}

/* Advances the thread to its next edge, at which its innermost zone `closes` or gains a child. */
static void advance_to_edge(struct cpu_zones *zones, struct zone_thread *thread, int64_t at_ns,
                            const struct thread_meters *meters, bool closes)
{
	at_ns = thread->depth ? MAX(at_ns, thread->at_ns) : at_ns;
	if (thread->depth) {
		size_t level = thread->depth - 1;
		bool has_own_place = thread->open[level].place != place_below(thread, level);

		zones->self_spans[zones->self_span_count++] = (struct self_span){
			.span = { thread->at_ns, at_ns },
			.used = {
				.cpu_ns = CLAMP(meters->cpu_ns - thread->meters.cpu_ns, 0, at_ns - thread->at_ns),
				.allocated_bytes = meters->allocated_bytes - thread->meters.allocated_bytes,
				.allocations = meters->allocations - thread->meters.allocations,
				.messages = meters->messages - thread->meters.messages,
			},
			.call_ns = closes && has_own_place ? at_ns - thread->open[level].start_ns : 0,
			.tid = thread->tid,
			.place = thread->open[level].place,
			.opens = has_own_place && !thread->open[level].has_self_span,
		};
		thread->open[level].has_self_span = true;
		thread->depth -= closes;
	}
	thread->at_ns = at_ns;
	thread->meters = *meters;
}

static void open_zone(struct cpu_zones *zones, struct zone_thread *thread, const struct note *note)
{
	/* The notes that closed any deeper zones were lost. */
	thread->depth = MIN(thread->depth, note->zone.depth);
	advance_to_edge(zones, thread, note->at_ns - note->length_ns, &note->zone.at_start, false);

	size_t parent = place_below(thread, thread->depth);
	size_t place = zone_tree_child(&zones->tree, parent, ZONE_CPU, note->text);

	zones->tree.dropped += place == parent;
	thread->open[thread->depth].place = (uint16_t)place;
	thread->open[thread->depth].has_self_span = false;
	thread->open[thread->depth++].start_ns = note->at_ns - note->length_ns;
}

void cpu_zones_add_note(struct cpu_zones *zones, const struct note *note, const struct threads *threads,
                        struct sample_store *samples)
{
	struct zone_thread *thread = get_thread(zones, note->tid);
	size_t level = note->zone.depth;

	/* A game that presents nothing for long would otherwise fill the list. A note adds two self spans at most. */
	if (zones->self_span_count + 2 > ZONE_SELF_SPANS_MAX)
		settle_all(zones, threads);

	size_t first_new = zones->self_span_count;

	zones->tree.dropped += note->zone.dropped;
	if (level < thread->depth && note->kind == NOTE_ZONE &&
	    thread->open[level].start_ns == note->at_ns - note->length_ns)
		thread->depth = level + 1;
	else
		open_zone(zones, thread, note);
	if (note->kind == NOTE_ZONE)
		advance_to_edge(zones, thread, note->at_ns, &note->zone.at_end, true);
	for (const struct self_span *self_span = zones->self_spans + first_new;
	     self_span < zones->self_spans + zones->self_span_count; self_span++)
		sample_store_add_self_span(samples, &zones->tree, self_span->tid, self_span->place, self_span->span);
}

void cpu_zones_explain(struct cpu_zones *zones, const struct frame *frame, struct slow_frame *slow)
{
	struct zone_growth growth;

	for (const struct self_span *self_span = zones->self_spans; self_span < zones->self_spans + zones->self_span_count;
	     self_span++)
		if (self_span->tid == slow->tid)
			zones->slow_uses[self_span->place].self_ns += MAX(MIN(self_span->span.end_ns, frame->span.end_ns) -
			                                                      MAX(self_span->span.start_ns, frame->span.start_ns),
			                                                  0);
	zone_tree_roll_up(&zones->tree, zones->slow_uses);
	if (zone_tree_find_growth(&zones->tree, zones->slow_uses, detail_zone_least_ns(slow), &growth) != ZONE_ROOT)
		detail_add_zone(&growth, 0, slow);
	clear_uses(zones, zones->slow_uses);
}

void cpu_zones_add_frame(struct cpu_zones *zones, const struct evidence *evidence, bool is_ordinary, bool is_left_out)
{
	struct interval span = evidence->frame->span;
	size_t kept = 0;

	for (const struct self_span *self_span = zones->self_spans; self_span < zones->self_spans + zones->self_span_count;
	     self_span++) {
		if (self_span->span.end_ns > span.end_ns)
			zones->self_spans[kept++] = *self_span;
		else if (!is_left_out)
			settle(zones, self_span, evidence->threads, evidence->gpu_busy);
	}
	zones->self_span_count = kept;
	if (is_left_out)
		return;
	zone_tree_roll_up(&zones->tree, zones->uses);
	zone_tree_add_frame(&zones->tree, zones->uses, span.end_ns - span.start_ns, is_ordinary);
	zone_tree_age(&zones->tree, span.end_ns - span.start_ns);
	clear_uses(zones, zones->uses);
}
