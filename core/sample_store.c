#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"
#include "core/detail.h"
#include "core/sample_store_state.h"
#include "core/sorted.h"

#define ROUTES_MAX 4096
#define FRAMES_MAX 65536
/* Fewer samples than this can fall in one function by chance. */
#define SAMPLES_OF_GROWTH 2.5f
/* Of the time to be explained. Samples miss what is spent in the kernel, or waiting for a processor. */
#define LEAST_SHARE 0.2f
#define MOST_SHARE 0.7f
#define CAUSES_IN_CALLS (DOING(CAUSE_PIPELINE) | DOING(CAUSE_RESOURCE) | DOING(CAUSE_SUBMIT) | DOING(CAUSE_SWAPCHAIN))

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

void store_drop_routes(struct sample_store *store)
{
	for (size_t i = 0; i < store->routes.count; i++)
		route_finish(&store->routes.at[i]);
	store->routes.count = 0;
}

void sample_store_destroy(struct sample_store *store)
{
	if (!store)
		return;
	store_drop_routes(store);
	free(store->routes.at);
	free(store->frames.at);
	free(store->growth.stacks.at);
	free(store);
}

void sample_store_start(struct sample_store *store, int64_t period_ns)
{
	if (store)
		store->period_ns = period_ns;
}

static size_t place_of(const struct sample_store *store, int32_t tid)
{
	size_t at;

	SORTED_SEARCH(at, store->routes.count, store->routes.at[at].tid >= tid);
	return at;
}

static struct route *find_route(const struct sample_store *store, int32_t tid)
{
	size_t at = place_of(store, tid);

	return at < store->routes.count && store->routes.at[at].tid == tid ? &store->routes.at[at] : NULL;
}

/* Valid until the next call. NULL if there is no room. */
static struct route *get_route(struct sample_store *store, int32_t tid, int64_t at_ns)
{
	struct route *route = find_route(store, tid);

	if (!route && BACKLOG_HAS_ROOM(store->routes, ROUTES_MAX)) {
		size_t at = place_of(store, tid);

		route = &store->routes.at[at];
		memmove(route + 1, route, (store->routes.count++ - at) * sizeof(*route));
		*route = (struct route){ .tid = tid, .usual_from_frames = store->learnt_frames };
	}
	if (route)
		route->heard_ns = MAX(route->heard_ns, at_ns);
	return route;
}

void sample_store_add(struct sample_store *store, const struct sample *sample)
{
	if (!store_is_on(store))
		return;

	struct route *route = get_route(store, sample->tid, sample->at_ns);

	store->lost += !(route && route_add_sample(route, sample)) && sample->doing == CAUSE_CPU;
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

void sample_store_add_look(struct sample_store *store, const struct history *history, const struct look *look,
                           int64_t before_ns, int64_t cpu_before_ns)
{
	struct route *route = store_is_on(store) ? get_route(store, look->tid, look->at_ns) : NULL;

	if (!route)
		return;
	if (strcmp(route->name, history->name) != 0) {
		memcpy(route->name, history->name, sizeof(route->name));
		route->is_name_told = false;
	}
	route->has_ended = history->ended;
	if (history->owner != OWNER_CULPRIT)
		route_add_look(route, history, look, before_ns, cpu_before_ns);
}

void sample_store_add_stay(struct sample_store *store, const struct zone_tree *tree, int32_t tid, uint32_t zone,
                           struct interval span)
{
	struct route *route = store_is_on(store) && zone != ZONE_ROOT ? get_route(store, tid, span.end_ns) : NULL;

	if (!route)
		return;
	while (store->zones_told < zone) {
		const struct zone_node *node = &tree->nodes[++store->zones_told];
		struct sample_news news = { NEWS_ZONE, .zone.parent = (uint32_t)node->parent };

		TEXT_COPY_PLAIN(news.zone.name, node->run.name);
		store_tell(store, &news);
	}
	route_add_stay(route, zone, span);
	if (span.start_ns < store->handed_until_ns)
		store_tell(store, &(struct sample_news){ NEWS_STAY, .stay = { tid, zone, store_t_of(store, span.start_ns),
		                                                              store_t_of(store, span.end_ns) } });
}

struct grown_stack store_place_holder(struct sample_store *store, const struct spot *wait, int64_t until_ns)
{
	const struct route *holder = wait->wait.holder ? find_route(store, wait->wait.holder) : NULL;
	struct interval span = { wait->wait.start_ns, MIN(wait->end_ns, until_ns) };

	if (!holder)
		return (struct grown_stack){ 0 };
	route_weigh(holder, span, DOING_ANYTHING, &store->growth);

	struct grown_stack mostly =
		stack_growth_find(&store->growth, (float)MIN(span.end_ns - span.start_ns, HOLD_NS) * LEAST_SHARE);

	if (mostly.stack)
		return mostly;
	/* A holder gives no samples while it waits for a processor or runs in the kernel, so a few must do. A sliver of a
	 * wait will not: that is where the holder went after it let go. */
	route_weigh(holder, span, DOING(CAUSE_CPU), &store->growth);
	return stack_growth_find(&store->growth, 0);
}

static const char *name_holder(struct sample_store *store, const struct route *route, struct interval window)
{
	const struct spot *longest = NULL;
	int64_t longest_ns = 0;

	for (size_t i = 0; i < route->waits.all.count; i++) {
		const struct spot *wait = &route->waits.all.at[i];
		int64_t inside_ns = MIN(wait->end_ns, window.end_ns) - MAX(wait->wait.start_ns, window.start_ns);

		if (wait->doing == CAUSE_LOCK && inside_ns > longest_ns) {
			longest = wait;
			longest_ns = inside_ns;
		}
	}
	return longest ? store_place_holder(store, longest, window.end_ns).function : NULL;
}

/* What of a thread's doings can show where that cause arose. Cached files and page faults take running time, and on a
 * crowded machine extra work brings more waiting for a processor with it. */
static uint32_t doings_of(enum cause cause)
{
	if (cause == CAUSE_CPU || cause == CAUSE_PREEMPTED || DOING(cause) & CAUSES_IN_CALLS)
		return DOING(CAUSE_CPU);
	if (cause == CAUSE_FILE || cause == CAUSE_PAGING)
		return DOING(CAUSE_CPU) | DOING(CAUSE_FILE) | DOING(CAUSE_PAGING);
	return DOING(cause) & (DOING(CAUSE_LOCK) | DOING(CAUSE_SLEEP) | DOING(CAUSE_HANDOFF));
}

static float least_growth_ns(const struct sample_store *store, const struct route *route, const struct slow_frame *slow)
{
	float share_ns = (float)MIN(slow->length_ns - slow->usual_ns, slow->parts.ns[slow->cause]) * LEAST_SHARE;
	float sample_ns = fmaxf((float)store->period_ns, route_usual_sample_ns(route));

	if (!(doings_of(slow->cause) & DOING(CAUSE_CPU)))
		return fmaxf(share_ns, NS_PER_MS);
	/* Nothing else says that its work grew, and a crowded machine slows all work a little. But however long it waited,
	 * growth that is most of its running time is real. */
	if (slow->cause == CAUSE_PREEMPTED) {
		float most_of_running_ns = (float)slow->parts.ns[CAUSE_CPU] * MOST_SHARE;

		return fmaxf(fminf(fmaxf(share_ns, (float)slow->usual_ns), most_of_running_ns),
		             2 * SAMPLES_OF_GROWTH * sample_ns);
	}
	return fmaxf(share_ns, SAMPLES_OF_GROWTH * sample_ns);
}

static void explain(struct sample_store *store, const struct evidence *evidence, struct slow_frame *slow)
{
	const struct route *route = find_route(store, slow->tid);
	uint32_t set = doings_of(slow->cause);

	if (!route || !set)
		return;

	bool presents = slow->tid == evidence->frame->tid;
	struct interval window = presents ? evidence->frame->span : evidence->window;

	route_weigh(route, window, set, &store->growth);
	route_weigh_usual(route, presents ? 1 : 1 + evidence->earlier_count, store->learnt_frames, set, &store->growth);

	struct grown_stack grown = stack_growth_find(&store->growth, least_growth_ns(store, route, slow));

	slow->stack = grown.stack;
	if (grown.stack)
		detail_add_function(grown.function, slow->cause == CAUSE_LOCK ? name_holder(store, route, window) : NULL, slow);
}

void sample_store_add_frame(struct sample_store *store, const struct evidence *evidence, bool is_ordinary,
                            struct slow_frame *slow)
{
	const struct frame *frame = evidence->frame;

	if (!store_is_on(store) || !store->sampled_from_ns || frame->span.end_ns <= store->sampled_from_ns)
		return;
	for (size_t ago = 1; !is_ordinary && ago <= MIN(evidence->earlier_count, store->frames.count); ago++)
		store->frames.at[store->frames.count - ago].teaches = false;
	if (BACKLOG_HAS_ROOM(store->frames, FRAMES_MAX))
		store->frames.at[store->frames.count++] =
			(struct known_frame){ frame->number, frame->span, evidence->window.start_ns, slow != NULL, is_ordinary };
	if (slow)
		explain(store, evidence, slow);
}
