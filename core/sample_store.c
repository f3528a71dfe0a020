#include "core/sample_store.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/text.h"
#include "core/detail.h"
#include "core/route.h"
#include "core/sorted.h"

/* By then a frame has been judged, and so have those that could reach back into it. */
#define HOLD_NS (500 * NS_PER_MS)
#define HAND_ON_EVERY_NS (100 * NS_PER_MS)
#define FRAMES_TOLD_EVERY_NS (250 * NS_PER_MS)
/* Far longer than the watch leaves a living thread without a look. */
#define SILENT_NS (5 * NS_PER_S)
#define ROUTES_MAX 4096
#define FRAMES_MAX 65536
/* Fewer samples than this can fall in one function by chance. */
#define SAMPLES_OF_GROWTH 2.5f
/* Of the time to be explained. Samples miss what is spent in the kernel, or waiting for a processor. */
#define LEAST_SHARE 0.2f
#define CAUSES_IN_CALLS (DOING(CAUSE_PIPELINE) | DOING(CAUSE_RESOURCE) | DOING(CAUSE_SUBMIT) | DOING(CAUSE_SWAPCHAIN))

struct known_frame {
	uint64_t number;
	struct interval span;
	int64_t window_start_ns;
	bool is_slow;
	bool teaches; /* It is ordinary, and no part of a stall that showed only later. */
};

struct sample_store {
	struct sample_listener listener;
	const int64_t *origin_ns;
	int64_t period_ns;       /* 0 while it is stopped. */
	int64_t sampled_from_ns; /* 0 until it is known. */
	int64_t complete_ns, handed_until_ns, tended_ns;
	uint64_t lost;
	uint32_t learnt_frames, zones_told;
	BACKLOG_OF(struct route) routes; /* By thread id. */
	BACKLOG_OF(struct known_frame) frames;
	size_t frames_handed;
	struct sampled_frames untold;
	struct stack_growth growth;
};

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

static void drop_routes(struct sample_store *store)
{
	for (size_t i = 0; i < store->routes.count; i++)
		route_finish(&store->routes.at[i]);
	store->routes.count = 0;
}

void sample_store_destroy(struct sample_store *store)
{
	if (!store)
		return;
	drop_routes(store);
	free(store->routes.at);
	free(store->frames.at);
	free(store->growth.stacks.at);
	free(store);
}

static bool is_on(const struct sample_store *store)
{
	return store && store->period_ns;
}

void sample_store_start(struct sample_store *store, int64_t period_ns)
{
	if (store)
		store->period_ns = period_ns;
}

static void tell(const struct sample_store *store, const struct sample_news *news)
{
	store->listener.hear(store->listener.context, news);
}

static int64_t t_of(const struct sample_store *store, int64_t at_ns)
{
	return *store->origin_ns ? MAX(at_ns - *store->origin_ns, 0) : 0;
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
	if (!is_on(store))
		return;

	struct route *route = get_route(store, sample->tid, sample->at_ns);

	store->lost += !(route && route_add_sample(route, sample)) && sample->doing == CAUSE_CPU;
}

void sample_store_complete(struct sample_store *store, int64_t until_ns)
{
	if (is_on(store))
		store->complete_ns = until_ns;
}

bool sample_store_is_complete(const struct sample_store *store, int64_t until_ns)
{
	return !is_on(store) || store->complete_ns >= until_ns;
}

void sample_store_add_look(struct sample_store *store, const struct history *history, const struct look *look,
                           int64_t before_ns, int64_t cpu_before_ns)
{
	struct route *route = is_on(store) ? get_route(store, look->tid, look->at_ns) : NULL;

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
	struct route *route = is_on(store) && zone != ZONE_ROOT ? get_route(store, tid, span.end_ns) : NULL;

	if (!route)
		return;
	while (store->zones_told < zone) {
		const struct zone_node *node = &tree->nodes[++store->zones_told];
		struct sample_news news = { NEWS_ZONE, .zone.parent = (uint32_t)node->parent };

		TEXT_COPY_PLAIN(news.zone.name, node->run.name);
		tell(store, &news);
	}
	route_add_stay(route, zone, span);
	if (span.start_ns < store->handed_until_ns)
		tell(store, &(struct sample_news){
						NEWS_STAY, .stay = { tid, zone, t_of(store, span.start_ns), t_of(store, span.end_ns) } });
}

static struct grown_stack place_holder(struct sample_store *store, const struct spot *wait, int64_t until_ns)
{
	const struct route *holder = wait->wait.holder ? find_route(store, wait->wait.holder) : NULL;
	struct interval span = { wait->wait.start_ns, MIN(wait->end_ns, until_ns) };

	if (!holder)
		return (struct grown_stack){ 0 };
	route_weigh(holder, span, DOING_ANYTHING, &store->growth);
	return stack_growth_find(&store->growth, (float)MIN(span.end_ns - span.start_ns, HOLD_NS) * LEAST_SHARE);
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
	return longest ? place_holder(store, longest, window.end_ns).function : NULL;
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
	/* Nothing else says that its work grew, and a crowded machine slows all work a little. */
	if (slow->cause == CAUSE_PREEMPTED)
		return fmaxf(share_ns, fmaxf((float)slow->usual_ns, 2 * SAMPLES_OF_GROWTH * sample_ns));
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

	if (!is_on(store) || !store->sampled_from_ns || frame->span.end_ns <= store->sampled_from_ns)
		return;
	for (size_t ago = 1; !is_ordinary && ago <= MIN(evidence->earlier_count, store->frames.count); ago++)
		store->frames.at[store->frames.count - ago].teaches = false;
	if (BACKLOG_HAS_ROOM(store->frames, FRAMES_MAX))
		store->frames.at[store->frames.count++] =
			(struct known_frame){ frame->number, frame->span, evidence->window.start_ns, slow != NULL, is_ordinary };
	if (slow)
		explain(store, evidence, slow);
}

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

/* A wait that merely outlasts a slow frame, as an idle worker's does, is no part of it. */
static const struct known_frame *frame_of_wait(const struct sample_store *store, const struct spot *wait)
{
	int64_t middle_ns = wait->end_ns - wait->length_ns / 2;
	const struct known_frame *middle = frame_at(store, middle_ns), *last = frame_at(store, wait->end_ns);

	if (middle && middle->is_slow && middle->span.end_ns - middle->window_start_ns >= wait->length_ns / 2)
		return middle;
	if (last && last->is_slow && middle_ns < last->window_start_ns)
		return NULL;
	return last;
}

static void hand_on_spot(struct sample_store *store, struct route *route, const struct spot *spot)
{
	bool is_wait = spot->doing != CAUSE_CPU;
	const struct known_frame *frame = is_wait ? frame_of_wait(store, spot) : frame_at(store, spot->end_ns);
	struct sample_news news = { .kind = NEWS_SAMPLE };

	if (!route->is_name_told && route->name[0]) {
		struct sample_news naming = { NEWS_THREAD, .thread.tid = route->tid };

		memcpy(naming.thread.name, route->name, sizeof(naming.thread.name));
		tell(store, &naming);
		route->is_name_told = true;
	}
	news.sample = (struct placed_sample){
		.t_ns = t_of(store, is_wait ? spot->wait.start_ns : spot->end_ns),
		.length_ns = spot->length_ns,
		.frame = frame ? frame->number : 0,
		.tid = route->tid,
		.stack = spot->stack,
		.zone = route_zone_at(route, is_wait ? spot->wait.seen_ns : spot->end_ns),
		.doing = spot->doing,
		.in_slow_frame = frame && frame->is_slow,
		.holder = is_wait ? spot->wait.holder : 0,
		.holder_stack = is_wait ? spot->wait.holder_stack : 0,
	};
	if (!is_wait)
		memcpy(news.sample.events, spot->events, sizeof(spot->events));
	tell(store, &news);
	if (frame && frame->teaches)
		route_learn(route, spot, store->learnt_frames);
}

static void hand_on_spots(struct sample_store *store, struct route *route, struct spots *spots, int64_t until_ns)
{
	for (; spots->handed < spots->all.count && spots->all.at[spots->handed].end_ns < until_ns; spots->handed++) {
		const struct spot *spot = &spots->all.at[spots->handed];

		/* With no stack, other waits tell nothing that the frames' parts do not. */
		if (spot->stack || spot->doing == CAUSE_CPU || spot->doing == CAUSE_LOCK)
			hand_on_spot(store, route, spot);
	}
}

/* As soon as the samples are in, since the holder's are not kept for long. */
static void place_holders(struct sample_store *store, struct route *route, int64_t until_ns)
{
	for (size_t i = route->waits.handed; i < route->waits.all.count && route->waits.all.at[i].end_ns < until_ns; i++) {
		struct spot *wait = &route->waits.all.at[i];

		if (!wait->wait.is_holder_placed)
			wait->wait.holder_stack = place_holder(store, wait, until_ns).stack;
		wait->wait.is_holder_placed = true;
	}
}

static void tell_of_frames(struct sample_store *store)
{
	if (store->untold.count)
		tell(store, &(struct sample_news){ NEWS_FRAMES, .frames = store->untold });
	store->untold.count = 0;
}

static void hand_on_frames(struct sample_store *store, int64_t until_ns)
{
	struct sampled_frames *untold = &store->untold;

	for (size_t past = first_frame_after(store, until_ns); store->frames_handed < past; store->frames_handed++) {
		struct known_frame *frame = &store->frames.at[store->frames_handed];
		int64_t start_t_ns = t_of(store, frame->span.start_ns), end_t_ns = t_of(store, frame->span.end_ns);

		frame->teaches &= store->frames_handed + PENDING_KEPT < store->frames.count;
		store->learnt_frames += frame->teaches;
		if (frame->is_slow || start_t_ns != untold->end_t_ns || end_t_ns - untold->start_t_ns > FRAMES_TOLD_EVERY_NS)
			tell_of_frames(store);
		if (!untold->count)
			*untold = (struct sampled_frames){ frame->number, 0, start_t_ns, 0, frame->is_slow };
		untold->count++;
		untold->end_t_ns = end_t_ns;
		if (frame->is_slow)
			tell_of_frames(store);
	}
}

static void hand_on_until(struct sample_store *store, int64_t until_ns)
{
	hand_on_frames(store, until_ns);
	/* The game may stand still from here on. */
	if (store->frames_handed == store->frames.count)
		tell_of_frames(store);
	for (size_t i = 0; i < store->routes.count; i++) {
		struct route *route = &store->routes.at[i];

		place_holders(store, route, MAX(store->complete_ns, until_ns));
		hand_on_spots(store, route, &route->running, until_ns);
		hand_on_spots(store, route, &route->waits, until_ns);
	}
	if (store->lost)
		tell(store, &(struct sample_news){ NEWS_LOST, .lost = store->lost });
	store->lost = 0;
	store->handed_until_ns = MAX(store->handed_until_ns, until_ns);
}

static void forget(struct sample_store *store, int64_t now_ns, int64_t unjudged_ns)
{
	size_t count = store->frames.count, kept = 0;
	int64_t old_ns = MIN(store->handed_until_ns, now_ns - HOLD_NS);
	int64_t asked_from_ns = count ? store->frames.at[count - MIN(count, PENDING_KEPT)].span.start_ns : unjudged_ns;
	size_t old_frames = first_frame_after(store, old_ns - HOLD_NS);

	for (size_t i = 0; i < store->routes.count; i++) {
		struct route *route = &store->routes.at[i];
		bool is_silent = now_ns - route->heard_ns > SILENT_NS;

		route_forget(route, old_ns, MIN(old_ns, asked_from_ns));
		if ((route->has_ended || is_silent) && route->heard_ns < old_ns &&
		    route->running.handed == route->running.all.count && route->waits.handed == route->waits.all.count)
			route_finish(route);
		else
			store->routes.at[kept++] = *route;
	}
	store->routes.count = kept;
	BACKLOG_DROP(store->frames, old_frames);
	store->frames_handed -= old_frames;
}

void sample_store_hand_on(struct sample_store *store, int64_t now_ns, int64_t unjudged_ns, bool has_ended, bool all)
{
	if (!is_on(store) || (!all && now_ns - store->tended_ns < HAND_ON_EVERY_NS))
		return;
	if (!store->sampled_from_ns)
		store->sampled_from_ns = now_ns;
	store->tended_ns = now_ns;

	int64_t until_ns = MAX(now_ns - HOLD_NS, all ? MIN(store->complete_ns, now_ns) : 0);

	if (has_ended || now_ns - unjudged_ns < HOLD_NS)
		until_ns = MIN(until_ns, unjudged_ns);

	const struct known_frame *split = frame_at(store, until_ns);

	/* A frame is learnt from whole. */
	hand_on_until(store, split && split->teaches ? split->span.start_ns : until_ns);
	forget(store, now_ns, unjudged_ns);
}

void sample_store_stop(struct sample_store *store, int64_t at_ns)
{
	if (!is_on(store))
		return;
	for (size_t i = 0; i < store->routes.count; i++)
		route_end_wait(&store->routes.at[i], at_ns);
	hand_on_until(store, WAIT_IS_OPEN);
	drop_routes(store);
	store->frames.count = store->frames_handed = 0;
	store->period_ns = store->sampled_from_ns = store->complete_ns = store->handed_until_ns = store->tended_ns = 0;
}
