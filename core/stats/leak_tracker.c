#include "core/stats/leak_tracker.h"

#include <string.h>

#include "base/macros.h"
#include "base/units.h"

/* The baseline is taken at least this long after the first count of resources. */
#define START_UP_NS (2 * NS_PER_S)
/* Growth is measured in objects, and this many bytes count as one object. */
#define BYTES_PER_THING (512 * 1024)
#define RANKED_THINGS 8
#define LOGGED_THINGS 16
#define LOGGED_SHARE 0.05

static double weigh(bool is_bytes, int64_t from, int64_t to)
{
	return ((double)to - (double)from) / (is_bytes ? BYTES_PER_THING : 1);
}

static double weight_of(const struct resource_growth *growth)
{
	return weigh(growth->is_bytes, growth->from, growth->to);
}

static void rank(struct resource_ranking *ranking, const struct resource_count *item, int64_t from)
{
	struct resource_growth growth = { .is_bytes = item->is_bytes, .from = from, .to = item->value };
	size_t at = ranking->count;

	memcpy(growth.name, item->name, sizeof(growth.name));
	for (; at > 0 && weight_of(&ranking->grown[at - 1]) < weight_of(&growth); at--)
		if (at < RESOURCES_GROWN_MAX)
			ranking->grown[at] = ranking->grown[at - 1];
	if (at < RESOURCES_GROWN_MAX)
		ranking->grown[at] = growth;
	ranking->count = MIN(ranking->count + 1, RESOURCES_GROWN_MAX);
}

static struct leak_track *find_track(struct leak_tracker *tracker, const char *name, bool is_bytes)
{
	for (size_t i = 0; i < tracker->count; i++)
		if (tracker->tracks[i].now.is_bytes == is_bytes && strcmp(tracker->tracks[i].now.name, name) == 0)
			return &tracker->tracks[i];
	return NULL;
}

static void update_track(struct leak_tracker *tracker, const struct resource_count *item)
{
	struct leak_track *track = find_track(tracker, item->name, item->is_bytes);

	if (!track) {
		if (tracker->count == COUNT_OF(tracker->tracks))
			return;
		track = &tracker->tracks[tracker->count++];
		*track = (struct leak_track){
			.now = *item, .baseline = item->value, .logged = item->value, .logged_t_ns = tracker->t_ns
		};
	}
	track->before = track->now.value;
	track->now.value = item->value;
	track->now_t_ns = tracker->t_ns;
}

/* Growth must show in two counts in a row, so a spike is not logged. It must also double the growth logged so far. So a
 * steady leak is logged at doubling intervals, and a sawtooth only on its first climb. */
static bool is_notable(const struct leak_track *track)
{
	bool is_bytes = track->now.is_bytes;
	double least = MAX(LOGGED_THINGS, LOGGED_SHARE * weigh(is_bytes, 0, track->logged));

	return weigh(is_bytes, track->logged, MIN(track->before, track->now.value)) >=
	       MAX(least, weigh(is_bytes, track->baseline, track->logged));
}

bool leak_tracker_take(struct leak_tracker *tracker, const struct resource_counts *counts,
                       struct resource_ranking *growth)
{
	*growth = (struct resource_ranking){ .t_ns = counts->t_ns, .since_t_ns = counts->t_ns };
	tracker->t_ns = counts->t_ns;
	if (!tracker->has_begun)
		tracker->first_t_ns = counts->t_ns;
	tracker->has_begun = true;
	if (counts->t_ns - tracker->first_t_ns < START_UP_NS)
		return false;
	if (!tracker->has_baseline)
		tracker->baseline_t_ns = counts->t_ns;
	tracker->has_baseline = true;
	for (size_t i = 0; i < counts->count; i++)
		update_track(tracker, &counts->items[i]);
	for (size_t i = 0; i < tracker->count; i++)
		if (tracker->tracks[i].now_t_ns == tracker->t_ns && is_notable(&tracker->tracks[i]))
			rank(growth, &tracker->tracks[i].now, tracker->tracks[i].logged);
	/* Growth that did not fit in the ranking is logged next time. */
	for (size_t i = 0; i < growth->count; i++) {
		struct leak_track *track = find_track(tracker, growth->grown[i].name, growth->grown[i].is_bytes);

		growth->since_t_ns = MIN(growth->since_t_ns, track->logged_t_ns);
		track->logged = track->now.value;
		track->logged_t_ns = tracker->t_ns;
	}
	return growth->count > 0;
}

bool leak_tracker_rank(const struct leak_tracker *tracker, struct resource_ranking *ranking)
{
	*ranking = (struct resource_ranking){ .t_ns = tracker->t_ns, .since_t_ns = tracker->baseline_t_ns };
	for (const struct leak_track *track = tracker->tracks; track < tracker->tracks + tracker->count; track++)
		if (track->now_t_ns == tracker->t_ns &&
		    weigh(track->now.is_bytes, track->baseline, track->now.value) >= RANKED_THINGS)
			rank(ranking, &track->now, track->baseline);
	return tracker->has_baseline;
}
