#include "session/writer/leak_check.h"

#include "layer/hooks/object_counts.h"
#include "os/inventory.h"
#include "session/intake/api.h"

static void take(struct resource_counts *counts, int64_t t_ns)
{
	counts->t_ns = t_ns;
	counts->count = 0;
	inventory_add(counts);
	object_counts_add(counts);
	api_add_sizes(counts);
}

void leak_check_update(struct leak_check *taker, struct recording *recording, int64_t every_ns, int64_t t_ns)
{
	struct resource_ranking growth;

	if (!every_ns || (taker->taken_t_ns && t_ns - taker->taken_t_ns < every_ns))
		return;
	taker->taken_t_ns = t_ns;
	take(&taker->counts, t_ns);
	if (leak_tracker_take(&taker->tracker, &taker->counts, &growth))
		recording_add_growth(recording, &growth);
}

void leak_check_hear_of_scene(struct leak_check *taker, struct recording *recording, const struct scene_event *event)
{
	if (event->step != SCENE_SETTLED)
		return;
	take(&taker->counts, event->t_ns);
	recording_add_snapshot(recording, &taker->counts, event->name);
}

bool leak_check_rank(const struct leak_check *taker, struct resource_ranking *ranking)
{
	return leak_tracker_rank(&taker->tracker, ranking) && ranking->count > 0;
}
