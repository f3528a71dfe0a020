#include "core/sightings.h"

#include <string.h>

#include "base/macros.h"

/* An audio thread's 5 ms and a limiter's 14 are naps. A sleep well past the thread's usual is not. */
static int name_sleep(struct history *history, float length_ns, bool is_new)
{
	const struct habits *habits = &history->habits;
	bool is_sleeper = !habits->learnt_ns || mix_total(&habits->shares, DOING_SLEEPS) >= 0.05f;
	bool is_nap =
		length_ns <= POLL_SLEEP_NS || (is_sleeper && length_ns <= 1.25f * history->usual_sleep_ns + NS_PER_MS);

	/* Steps up three times as large as those down settle on the upper quartile. */
	if (is_new && is_sleeper && length_ns > 0) {
		float usual_ns = history->usual_sleep_ns;

		history->usual_sleep_ns = !usual_ns              ? length_ns
		                          : length_ns > usual_ns ? MIN(usual_ns * 1.15f, length_ns)
		                                                 : MAX(usual_ns * 0.95f, length_ns);
	}
	return is_nap ? ACTIVITY_NAP : CAUSE_SLEEP;
}

static bool same_clue(const struct whereabouts *a, const struct whereabouts *b)
{
	return a->activity == b->activity && a->holder == b->holder && strcmp(a->file, b->file) == 0;
}

static void keep_clue(struct history *history, const struct whereabouts *where, int64_t at_ns)
{
	struct clue *oldest = history->clues;

	for (struct clue *clue = history->clues; clue < history->clues + HISTORY_CLUES; clue++) {
		if (clue->seen.end_ns && same_clue(&clue->where, where)) {
			clue->where.syncing = where->syncing || (clue->where.syncing && clue->seen.end_ns >= history->last_ran_ns);
			clue->seen.end_ns = at_ns;
			return;
		}
		if (clue->seen.end_ns < oldest->seen.end_ns)
			oldest = clue;
	}
	*oldest = (struct clue){ { at_ns, at_ns }, *where };
}

int sightings_take(struct history *history, const struct look *look, bool in_call)
{
	const struct whereabouts *where = look->whereabouts;
	int activity = where ? where->activity : history->activity;

	if (look->cpu_ns == ABSENT)
		return CAUSE_UNATTRIBUTED;
	if (look->cpu_ns > history->cpu_ns)
		history->last_ran_ns = look->at_ns;
	if (DOING(activity) & DOING_SLEEPS && (where || activity == ACTIVITY_NAP))
		activity =
			name_sleep(history, (float)MAX(where ? where->sleep_ns : 0, look->at_ns - history->last_ran_ns), where);
	if (!where || in_call)
		return activity;
	if (DOING(activity) & DOING_WAITS) {
		mix_take(&history->waits_seen, DOING_WAITS, 0.1f * mix_total(&history->waits_seen, DOING_WAITS));
		history->waits_seen.ns[activity]++;
	}
	if (where->file[0] || where->holder || where->syncing)
		keep_clue(history, where, look->at_ns);
	return activity;
}

const struct clue *sightings_clue(const struct history *history, enum cause cause, struct interval stretch)
{
	const struct clue *best = NULL;
	int64_t longest_ns = -1;

	for (const struct clue *clue = history->clues; clue < history->clues + HISTORY_CLUES; clue++) {
		int64_t seen_ns = MIN(clue->seen.end_ns, stretch.end_ns) - MAX(clue->seen.start_ns, stretch.start_ns);

		if ((cause == CAUSE_LOCK) == (clue->where.activity == CAUSE_LOCK) && seen_ns > longest_ns) {
			longest_ns = seen_ns;
			best = clue;
		}
	}
	return best;
}
