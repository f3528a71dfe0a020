#include "core/zones/zone_tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/sorted.h"
#include "base/text.h"
#include "core/stats/rank.h"
#include "core/zones/zone_change.h"

#define OTHERS "(others)"
/* A game that numbers its outermost label fills the tree at once. So some places are kept for "(others)", and some for
 * the names below it. */
#define NAMED_MAX (ZONES_MAX - 64)
#define GROUPED_MAX (ZONES_MAX - 16)
#define HALF_SECOND_NS (500 * NS_PER_MS)
#define PATH_JOINT " > "

/* Returns the parent if the name is new and the tree already has `most` zones. */
static size_t find_or_add(struct zone_tree *tree, size_t parent, enum zone_kind kind, const char *name, size_t most)
{
	size_t slot = hash_mix((uint64_t)parent << 32 | hash_string(name)) % COUNT_OF(tree->by_name);

	for (; tree->by_name[slot]; slot = (slot + 1) % COUNT_OF(tree->by_name)) {
		const struct zone_node *known = &tree->nodes[tree->by_name[slot]];

		if (known->parent == parent && known->run.kind == kind && strcmp(known->run.name, name) == 0)
			return tree->by_name[slot];
	}
	if (tree->last >= most)
		return parent;

	struct zone_node *node = &tree->nodes[++tree->last];

	TEXT_COPY_PLAIN(node->run.name, name);
	node->run.kind = kind;
	node->run.depth = parent == ZONE_ROOT ? 0 : tree->nodes[parent].run.depth + 1;
	node->parent = parent;
	node->is_grouped = tree->nodes[parent].is_grouped || strcmp(name, OTHERS) == 0;
	tree->by_name[slot] = (uint16_t)tree->last;
	return tree->last;
}

size_t zone_tree_child(struct zone_tree *tree, size_t parent, enum zone_kind kind, const char *name)
{
	char plain[ZONE_NAME_BYTES];

	TEXT_COPY_PLAIN(plain, name[0] ? name : "unnamed");

	size_t place = find_or_add(tree, parent, kind, plain, tree->nodes[parent].is_grouped ? GROUPED_MAX : NAMED_MAX);

	return place != parent ? place : find_or_add(tree, parent, kind == ZONE_CPU ? kind : ZONE_LABEL, OTHERS, ZONES_MAX);
}

void zone_tree_roll_up(const struct zone_tree *tree, struct zone_use *uses)
{
	for (size_t place = 0; place <= tree->last; place++)
		uses[place].total_ns = uses[place].self_ns;
	for (size_t place = tree->last; place > ZONE_ROOT; place--)
		uses[tree->nodes[place].parent].total_ns += uses[place].total_ns;
}

static bool ran(const struct zone_use *use)
{
	return use->calls || use->total_ns;
}

void zone_tree_add_uses(struct zone_tree *tree, const struct zone_use *uses)
{
	for (size_t place = 1; place <= tree->last; place++) {
		const struct zone_use *use = &uses[place];
		struct zone *zone = &tree->nodes[place].run;

		zone->calls += use->calls;
		zone->total_ns += use->total_ns;
		zone->self_ns += use->self_ns;
		zone->max_ns = MAX(zone->max_ns, use->max_ns);
		if (ran(use))
			zone->frames = MAX(zone->frames, 1);
	}
}

void zone_tree_add_frame(struct zone_tree *tree, const struct zone_use *uses, int64_t whole_ns, bool is_ordinary)
{
	for (size_t place = 1; place <= tree->last; place++) {
		struct zone_node *node = &tree->nodes[place];

		node->run.frames += ran(&uses[place]);
		node->recent_ns[0] += uses[place].total_ns;
		if (is_ordinary)
			node->learnt_ns[tree->learnt_frames % ZONE_USUAL_FRAMES] = (float)uses[place].total_ns;
	}
	zone_tree_add_uses(tree, uses);
	tree->frames++;
	tree->recent_frames[0]++;
	tree->learnt_frames += is_ordinary;
	tree->whole_ns += whole_ns;
}

/* Uses the median, which a stall in an ordinary frame does not move. */
static int64_t usual_ns(const struct zone_tree *tree, size_t place)
{
	size_t count = MIN(tree->learnt_frames, ZONE_USUAL_FRAMES);

	return tree->learnt_frames ? (int64_t)rank_select(tree->nodes[place].learnt_ns, count, rank_at(count, 500)) : 0;
}

/* A path that is too long loses its outer names. */
static void write_path(const struct zone_tree *tree, size_t place, struct text *path)
{
	size_t places[ZONE_DEPTH_MAX], count = 0, bytes = sizeof("…");

	for (; place != ZONE_ROOT && count < ZONE_DEPTH_MAX; place = tree->nodes[place].parent) {
		bytes += strlen(PATH_JOINT) + strlen(tree->nodes[place].run.name);
		if (bytes > path->capacity)
			break;
		places[count++] = place;
	}
	text_add(path, place == ZONE_ROOT ? "" : "…");
	while (count-- > 0)
		text_format(path, "%s%s", path->length ? PATH_JOINT : "", tree->nodes[places[count]].run.name);
}

size_t zone_tree_find_growth(const struct zone_tree *tree, const struct zone_use *uses, int64_t least_ns,
                             struct zone_growth *growth)
{
	struct zone_change changes[ZONE_PLACES];

	changes[ZONE_ROOT] = (struct zone_change){ ZONE_CHANGE_NONE, 0 };
	for (size_t place = 1; place <= tree->last; place++) {
		size_t parent = tree->nodes[place].parent;
		int64_t total_ns = uses[place].total_ns;

		changes[place].parent = parent == ZONE_ROOT ? ZONE_CHANGE_NONE : parent;
		changes[place].growth = total_ns < least_ns ? 0 : (double)(total_ns - usual_ns(tree, place));
	}

	size_t grown = zone_change_find_most(changes, tree->last + 1, (double)least_ns);

	if (grown == ZONE_CHANGE_NONE)
		return ZONE_ROOT;

	struct text path = TEXT_ON(growth->path);

	write_path(tree, grown, &path);
	memcpy(growth->name, tree->nodes[grown].run.name, sizeof(growth->name));
	growth->total_ns = uses[grown].total_ns;
	growth->usual_ns = usual_ns(tree, grown);
	return grown;
}

struct weighed {
	int64_t weight; /* Negative for a zone that is shown only as an ancestor. */
	size_t place;
};

/* Some of a tree's zones, as they are listed. */
struct listing {
	struct weighed weighed[ZONES_MAX]; /* The caller fills this, for each place from 1. */
	bool is_chosen[ZONE_PLACES];
	uint16_t places[ZONES_MAX];
	size_t count;
};

static int by_weight(const void *left, const void *right)
{
	const struct weighed *a = left, *b = right;

	return a->weight != b->weight ? ORDER_OF(b->weight, a->weight) : ORDER_OF(a->place, b->place);
}

/* Chooses the zone together with its ancestors, if all fit. Returns the room that is left. */
static size_t choose(const struct zone_tree *tree, size_t place, size_t room, struct listing *listing)
{
	size_t needed = 0;

	for (size_t up = place; up != ZONE_ROOT && !listing->is_chosen[up]; up = tree->nodes[up].parent)
		needed++;
	if (needed > room)
		return room;
	for (size_t up = place; up != ZONE_ROOT; up = tree->nodes[up].parent)
		listing->is_chosen[up] = true;
	return room - needed;
}

/* Lists `first` and the heaviest, depth first. */
static void list(const struct zone_tree *tree, size_t first, size_t room, struct listing *listing)
{
	uint16_t first_child[ZONE_PLACES] = { 0 }, next_sibling[ZONE_PLACES] = { 0 };

	memset(listing->is_chosen, 0, sizeof(listing->is_chosen));
	qsort(listing->weighed, tree->last, sizeof(listing->weighed[0]), by_weight);
	room = choose(tree, first, room, listing);
	for (size_t i = 0; i < tree->last && listing->weighed[i].weight >= 0; i++)
		room = choose(tree, listing->weighed[i].place, room, listing);
	for (size_t i = tree->last; i-- > 0;) {
		size_t place = listing->weighed[i].place, parent = tree->nodes[place].parent;

		if (listing->is_chosen[place]) {
			next_sibling[place] = first_child[parent];
			first_child[parent] = (uint16_t)place;
		}
	}
	listing->count = 0;
	for (size_t place = first_child[ZONE_ROOT]; place != ZONE_ROOT;) {
		listing->places[listing->count++] = (uint16_t)place;
		if (first_child[place]) {
			place = first_child[place];
			continue;
		}
		while (place != ZONE_ROOT && !next_sibling[place])
			place = tree->nodes[place].parent;
		place = next_sibling[place];
	}
}

void zone_tree_pick(const struct zone_tree *tree, const struct zone_use *uses, size_t grown,
                    struct frame_breakdown *breakdown)
{
	struct listing listing;

	for (size_t place = 1; place <= tree->last; place++)
		listing.weighed[place - 1] = (struct weighed){ ran(&uses[place]) ? uses[place].total_ns : -1, place };
	list(tree, grown, SLOW_FRAME_ZONES_MAX, &listing);
	breakdown->zone_count = listing.count;
	for (size_t i = 0; i < listing.count; i++) {
		size_t place = listing.places[i];

		breakdown->zones[i] = (struct frame_zone){
			.depth = tree->nodes[place].run.depth,
			.calls = uses[place].calls,
			.total_ns = uses[place].total_ns,
			.self_ns = uses[place].self_ns,
			.usual_ns = usual_ns(tree, place),
		};
		memcpy(breakdown->zones[i].name, tree->nodes[place].run.name, ZONE_NAME_BYTES);
	}
}

/* Returns the zone's recent time per frame. */
static int64_t recent_ns(const struct zone_tree *tree, const struct zone_node *node)
{
	uint64_t frames = tree->recent_frames[0] + tree->recent_frames[1];

	return frames ? (node->recent_ns[0] + node->recent_ns[1]) / (int64_t)frames : 0;
}

void zone_tree_age(struct zone_tree *tree, int64_t length_ns)
{
	tree->half_second_left_ns -= length_ns;
	if (tree->half_second_left_ns > 0)
		return;
	for (struct zone_node *node = tree->nodes + 1; node <= tree->nodes + tree->last; node++) {
		int64_t size_ns = recent_ns(tree, node);

		if (llabs(size_ns - node->rank_ns) > node->rank_ns / 5)
			node->rank_ns = size_ns;
		node->recent_ns[1] = node->recent_ns[0];
		node->recent_ns[0] = 0;
	}
	tree->recent_frames[1] = tree->recent_frames[0];
	tree->recent_frames[0] = 0;
	tree->half_second_left_ns = HALF_SECOND_NS;
}

void zone_tree_view(const struct zone_tree *tree, struct live_zones *view)
{
	struct listing listing;

	for (size_t place = 1; place <= tree->last; place++) {
		const struct zone_node *node = &tree->nodes[place];

		listing.weighed[place - 1] = (struct weighed){ recent_ns(tree, node) ? node->rank_ns : -1, place };
	}
	list(tree, ZONE_ROOT, LIVE_ZONES_MAX, &listing);
	view->count = listing.count;
	for (size_t i = 0; i < listing.count; i++) {
		const struct zone_node *node = &tree->nodes[listing.places[i]];

		view->at[i] = (struct live_zone){ .depth = node->run.depth, .ms = (float)ns_to_ms(recent_ns(tree, node)) };
		memcpy(view->at[i].name, node->run.name, ZONE_NAME_BYTES);
	}
}

struct zone_table *zone_tree_copy(const struct zone_tree *tree)
{
	struct listing listing;

	for (size_t place = 1; place <= tree->last; place++) {
		const struct zone *zone = &tree->nodes[place].run;

		listing.weighed[place - 1] = (struct weighed){ zone->frames ? zone->total_ns : -1, place };
	}
	list(tree, ZONE_ROOT, ZONES_MAX, &listing);

	struct zone_table *table = listing.count ? malloc(sizeof(*table) + listing.count * sizeof(struct zone)) : NULL;

	if (!table)
		return NULL;
	*table = (struct zone_table){
		.frames = tree->frames,
		.whole_ns = tree->whole_ns,
		.dropped = tree->dropped,
		.count = listing.count,
	};
	for (size_t i = 0; i < listing.count; i++)
		table->zones[i] = tree->nodes[listing.places[i]].run;
	return table;
}
