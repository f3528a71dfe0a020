#include "session/writer/leak_check.h"

#include "os/inventory.h"
#include "session/intake/intake.h"

static void take(struct leak_check *check, int64_t t_ns)
{
	struct resource_counts *counts = &check->counts;

	counts->t_ns = t_ns;
	counts->count = 0;
	inventory_add(counts);
	check->frontend->count_objects(counts);
	api_sizes_add_to(&intake.api.sizes, counts);
}

void leak_check_update(struct leak_check *check, struct recording *recording, int64_t every_ns, int64_t t_ns)
{
	struct resource_ranking growth;

	if (!every_ns || (check->taken_t_ns && t_ns - check->taken_t_ns < every_ns))
		return;
	check->taken_t_ns = t_ns;
	take(check, t_ns);
	if (leak_tracker_take(&check->tracker, &check->counts, &growth))
		recording_add_growth(recording, &growth);
}

void leak_check_add_scene(struct leak_check *check, struct recording *recording, const struct scene_event *event)
{
	if (event->step != SCENE_SETTLED)
		return;
	take(check, event->t_ns);
	recording_add_snapshot(recording, &check->counts, event->name);
}

bool leak_check_rank(const struct leak_check *check, struct resource_ranking *ranking)
{
	return leak_tracker_rank(&check->tracker, ranking) && ranking->count > 0;
}
