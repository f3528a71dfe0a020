#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/sorted.h"
#include "base/text.h"
#include "core/blame/detail.h"
#include "core/profile/sample_store_private.h"

#define STACK_LOGS_MAX 4096
#define FRAMES_MAX 65536
/* Fewer samples than this can fall in one function by chance. */
#define SAMPLES_OF_GROWTH 2.5f
/* A share of the time to be explained. Samples miss time in the kernel and in the run queue. */
#define LEAST_SHARE 0.2f
#define MOST_SHARE 0.7f

struct sample_store *sample_store_create(const struct sample_listener *listener, const struct stack_table *stacks,
                                         const int64_t *origin_ns)
{
	struct sample_store *store = calloc(1, sizeof(*store));

	if (store) {
		store->listener = *listener;
		store->origin_ns = origin_ns;
		store->growth.table = stacks;
	}
	return store;
}

void store_drop_stack_logs(struct sample_store *store)
{
	for (size_t i = 0; i < store->stack_logs.count; i++)
		stack_log_finish(&store->stack_logs.at[i]);
	store->stack_logs.count = 0;
}

void sample_store_destroy(struct sample_store *store)
{
	if (!store)
		return;
	store_drop_stack_logs(store);
	free(store->stack_logs.at);
	free(store->frames.at);
	free(store->growth.stacks.at);
	free(store);
}

void sample_store_start(struct sample_store *store, int64_t period_ns)
{
	if (store)
		store->period_ns = period_ns;
}

static size_t index_of(const struct sample_store *store, int32_t tid)
{
	size_t at;

	SORTED_SEARCH(at, store->stack_logs.count, store->stack_logs.at[at].tid >= tid);
	return at;
}

static struct thread_stack_log *find_stack_log(const struct sample_store *store, int32_t tid)
{
	size_t at = index_of(store, tid);

	return at < store->stack_logs.count && store->stack_logs.at[at].tid == tid ? &store->stack_logs.at[at] : NULL;
}

struct thread_stack_log *store_get_stack_log(struct sample_store *store, int32_t tid, int64_t at_ns)
{
	struct thread_stack_log *stack_log = find_stack_log(store, tid);

	if (!stack_log && ARRAY_HAS_ROOM(store->stack_logs, STACK_LOGS_MAX)) {
		size_t at = index_of(store, tid);

		stack_log = &store->stack_logs.at[at];
		memmove(stack_log + 1, stack_log, (store->stack_logs.count++ - at) * sizeof(*stack_log));
		*stack_log = (struct thread_stack_log){ .tid = tid, .usual_from_frames = store->learnt_frames };
	}
	if (stack_log)
		stack_log->last_seen_ns = MAX(stack_log->last_seen_ns, at_ns);
	return stack_log;
}

void sample_store_add(struct sample_store *store, const struct sample *sample)
{
	if (!store_is_on(store))
		return;

	struct thread_stack_log *stack_log = store_get_stack_log(store, sample->tid, sample->at_ns);

	store->lost += !(stack_log && stack_log_add_sample(stack_log, sample)) && sample->doing == CAUSE_CPU;
}

void sample_store_complete(struct sample_store *store, int64_t until_ns)
{
	if (store_is_on(store))
		store->complete_ns = until_ns;
}

bool sample_store_is_complete(const struct sample_store *store, int64_t until_ns)
{
	return !store_is_on(store) || store->complete_ns >= until_ns;
}

void sample_store_add_thread_sample(struct sample_store *store, const struct thread_state *state,
                                    const struct thread_sample *thread_sample, int64_t before_ns, int64_t cpu_before_ns)
{
	struct thread_stack_log *stack_log =
		store_is_on(store) ? store_get_stack_log(store, thread_sample->tid, thread_sample->at_ns) : NULL;

	if (!stack_log)
		return;
	if (strcmp(stack_log->name, state->name) != 0) {
		memcpy(stack_log->name, state->name, sizeof(stack_log->name));
		stack_log->is_name_emitted = false;
	}
	stack_log->has_ended = state->ended;
	if (state->owner != OWNER_CULPRIT)
		stack_log_add_thread_sample(stack_log, state, thread_sample, before_ns, cpu_before_ns);
}

void sample_store_add_self_span(struct sample_store *store, const struct zone_tree *tree, int32_t tid, uint32_t zone,
                                struct interval span)
{
	struct thread_stack_log *stack_log =
		store_is_on(store) && zone != ZONE_ROOT ? store_get_stack_log(store, tid, span.end_ns) : NULL;

	if (!stack_log)
		return;
	while (store->zones_emitted < zone) {
		const struct zone_node *node = &tree->nodes[++store->zones_emitted];
		struct sample_event event = { SAMPLE_EVENT_ZONE, .zone.parent = (uint32_t)node->parent };

		TEXT_COPY_PLAIN(event.zone.name, node->run.name);
		store_emit(store, &event);
	}
	stack_log_add_self_span(stack_log, zone, span);
	if (span.start_ns < store->emitted_until_ns)
		store_emit(store, &(struct sample_event){ SAMPLE_EVENT_SELF_SPAN,
		                                          .self_span = { tid, zone, store_t_of(store, span.start_ns),
		                                                         store_t_of(store, span.end_ns) } });
}

struct grown_stack store_find_holder_stack(struct sample_store *store, const struct stack_entry *wait, int64_t until_ns)
{
	const struct thread_stack_log *holder = wait->wait.holder ? find_stack_log(store, wait->wait.holder) : NULL;
	struct interval span = { wait->wait.start_ns, MIN(wait->end_ns, until_ns) };

	if (!holder)
		return (struct grown_stack){ 0 };
	stack_log_weigh(holder, span, ACTIVITIES_ANYTHING, &store->growth);

	struct grown_stack mostly =
		stack_growth_find(&store->growth, (float)MIN(span.end_ns - span.start_ns, HOLD_NS) * LEAST_SHARE);

	if (mostly.stack)
		return mostly;
	/* A holder gives no samples while it is preempted or in the kernel, so a few running samples must be enough. A
	 * brief wait is not used, because that is where the holder went after releasing the lock. */
	stack_log_weigh(holder, span, ACTIVITY_BIT(CAUSE_CPU), &store->growth);
	return stack_growth_find(&store->growth, 0);
}

static const char *name_holder(struct sample_store *store, const struct thread_stack_log *stack_log,
                               struct interval window)
{
	const struct stack_entry *longest = NULL;
	int64_t longest_ns = 0;

	for (size_t i = 0; i < stack_log->waits.all.count; i++) {
		const struct stack_entry *wait = &stack_log->waits.all.at[i];
		int64_t inside_ns = MIN(wait->end_ns, window.end_ns) - MAX(wait->wait.start_ns, window.start_ns);

		if (wait->doing == CAUSE_LOCK && inside_ns > longest_ns) {
			longest = wait;
			longest_ns = inside_ns;
		}
	}
	return longest ? store_find_holder_stack(store, longest, window.end_ns).function : NULL;
}

/* Returns the activities whose stacks can show where the cause arose. Cached files and page faults take running time.
 * On a busy machine, extra work also brings more preemption. */
static uint32_t activities_of(enum cause cause)
{
	if (cause == CAUSE_CPU || cause == CAUSE_PREEMPTED || cause_has(cause, TRAIT_DRIVER_WORK))
		return ACTIVITY_BIT(CAUSE_CPU);
	if (cause == CAUSE_FILE || cause == CAUSE_PAGING)
		return ACTIVITY_BIT(CAUSE_CPU) | ACTIVITY_BIT(CAUSE_FILE) | ACTIVITY_BIT(CAUSE_PAGING);
	return ACTIVITY_BIT(cause) & causes_with(TRAIT_SAMPLED_WAIT);
}

static float least_growth_ns(const struct sample_store *store, const struct thread_stack_log *stack_log,
                             const struct slow_frame *slow)
{
	float share_ns = (float)MIN(slow->length_ns - slow->usual_ns, slow->parts.ns[slow->cause]) * LEAST_SHARE;
	float sample_ns = fmaxf((float)store->period_ns, stack_log_usual_sample_ns(stack_log));

	if (!(activities_of(slow->cause) & ACTIVITY_BIT(CAUSE_CPU)))
		return fmaxf(share_ns, NS_PER_MS);
	/* A busy machine slows all work a little, so a preempted frame needs more growth as proof. But growth that is most
	 * of the thread's running time is real, however long the thread waited. */
	if (slow->cause == CAUSE_PREEMPTED) {
		float most_of_running_ns = (float)slow->parts.ns[CAUSE_CPU] * MOST_SHARE;

		return fmaxf(fminf(fmaxf(share_ns, (float)slow->usual_ns), most_of_running_ns),
		             2 * SAMPLES_OF_GROWTH * sample_ns);
	}
	return fmaxf(share_ns, SAMPLES_OF_GROWTH * sample_ns);
}

static void explain(struct sample_store *store, const struct evidence *evidence, struct slow_frame *slow)
{
	const struct thread_stack_log *stack_log = find_stack_log(store, slow->tid);
	uint32_t set = activities_of(slow->cause);

	if (!stack_log || !set)
		return;

	bool presents = slow->tid == evidence->frame->tid;
	struct interval window = presents ? evidence->frame->span : evidence->window;

	stack_log_weigh(stack_log, window, set, &store->growth);
	stack_log_weigh_usual(stack_log, presents ? 1 : 1 + evidence->earlier_count, store->learnt_frames, set,
	                      &store->growth);

	struct grown_stack grown = stack_growth_find(&store->growth, least_growth_ns(store, stack_log, slow));

	slow->stack = grown.stack;
	if (grown.stack)
		detail_add_function(grown.function, slow->cause == CAUSE_LOCK ? name_holder(store, stack_log, window) : NULL,
		                    slow);
}

void sample_store_add_frame(struct sample_store *store, const struct evidence *evidence, bool is_ordinary,
                            struct slow_frame *slow)
{
	const struct frame *frame = evidence->frame;

	if (!store_is_on(store) || !store->sampled_from_ns || frame->span.end_ns <= store->sampled_from_ns)
		return;
	for (size_t ago = 1; !is_ordinary && ago <= MIN(evidence->earlier_count, store->frames.count); ago++)
		store->frames.at[store->frames.count - ago].feeds_baseline = false;
	if (ARRAY_HAS_ROOM(store->frames, FRAMES_MAX))
		store->frames.at[store->frames.count++] =
			(struct known_frame){ frame->number, frame->span, evidence->window.start_ns, slow != NULL, is_ordinary };
	if (slow)
		explain(store, evidence, slow);
}
