#include "layer/census_taker.h"

#include "layer/api.h"
#include "layer/object_counts.h"
#include "os/inventory.h"

static void take(struct census *census, int64_t t_ns)
{
	census->t_ns = t_ns;
	census->count = 0;
	inventory_add(census);
	object_counts_add(census);
	api_add_sizes(census);
}

void census_taker_tend(struct census_taker *taker, struct recording *recording, int64_t every_ns, int64_t t_ns)
{
	struct census_ranking growth;

	if (!every_ns || (taker->taken_t_ns && t_ns - taker->taken_t_ns < every_ns))
		return;
	taker->taken_t_ns = t_ns;
	take(&taker->census, t_ns);
	if (census_tracker_take(&taker->tracker, &taker->census, &growth))
		recording_add_growth(recording, &growth);
}

void census_taker_hear_of_scene(struct census_taker *taker, struct recording *recording, const struct scene_news *news)
{
	if (news->step != SCENE_SETTLED)
		return;
	take(&taker->census, news->t_ns);
	recording_add_snapshot(recording, &taker->census, news->name);
}

bool census_taker_rank(const struct census_taker *taker, struct census_ranking *ranking)
{
	return census_tracker_rank(&taker->tracker, ranking) && ranking->count > 0;
}
