#include "core/blame/wait_sites.h"

#include <string.h>

#include "base/macros.h"

/* A nap is a sleep of the thread's usual length, such as an audio thread's 5 ms. A much longer one is CAUSE_SLEEP. */
static int name_sleep(struct thread_state *state, float length_ns, bool is_new)
{
	const struct baseline *baseline = &state->baseline;
	bool is_sleeper = !baseline->learnt_ns || activity_times_total(&baseline->shares, ACTIVITIES_SLEEPS) >= 0.05f;
	bool is_nap = length_ns <= POLL_SLEEP_NS || (is_sleeper && length_ns <= 1.25f * state->usual_sleep_ns + NS_PER_MS);

	/* The steps up are three times the steps down, so the estimate converges on the upper quartile. */
	if (is_new && is_sleeper && length_ns > 0) {
		float usual_ns = state->usual_sleep_ns;

		state->usual_sleep_ns = !usual_ns              ? length_ns
		                        : length_ns > usual_ns ? MIN(usual_ns * 1.15f, length_ns)
		                                               : MAX(usual_ns * 0.95f, length_ns);
	}
	return is_nap ? ACTIVITY_NAP : CAUSE_SLEEP;
}

static bool same_wait_site(const struct wait_state *a, const struct wait_state *b)
{
	return a->activity == b->activity && a->holder == b->holder && strcmp(a->file, b->file) == 0;
}

static void keep_wait_site(struct thread_state *state, const struct wait_state *where, int64_t at_ns)
{
	struct wait_site *oldest = state->wait_sites;

	for (struct wait_site *site = state->wait_sites; site < state->wait_sites + WAIT_SITES_MAX; site++) {
		if (site->seen.end_ns && same_wait_site(&site->where, where)) {
			site->where.syncing = where->syncing || (site->where.syncing && site->seen.end_ns >= state->last_ran_ns);
			site->seen.end_ns = at_ns;
			return;
		}
		if (site->seen.end_ns < oldest->seen.end_ns)
			oldest = site;
	}
	*oldest = (struct wait_site){ { at_ns, at_ns }, *where };
}

int wait_sites_add(struct thread_state *state, const struct thread_sample *sample, bool in_call)
{
	const struct wait_state *where = sample->wait_state;
	int activity = where ? where->activity : state->activity;

	if (sample->cpu_ns == ABSENT)
		return CAUSE_UNATTRIBUTED;
	if (sample->cpu_ns > state->cpu_ns)
		state->last_ran_ns = sample->at_ns;
	if (ACTIVITY_BIT(activity) & ACTIVITIES_SLEEPS && (where || activity == ACTIVITY_NAP))
		activity =
			name_sleep(state, (float)MAX(where ? where->sleep_ns : 0, sample->at_ns - state->last_ran_ns), where);
	if (!where || in_call)
		return activity;
	if (ACTIVITY_BIT(activity) & ACTIVITIES_WAITS) {
		activity_times_take(&state->waits_seen, ACTIVITIES_WAITS,
		                    0.1f * activity_times_total(&state->waits_seen, ACTIVITIES_WAITS));
		state->waits_seen.ns[activity]++;
	}
	if (where->file[0] || where->holder || where->syncing)
		keep_wait_site(state, where, sample->at_ns);
	return activity;
}

const struct wait_site *wait_sites_find(const struct thread_state *state, enum cause cause, struct interval stretch)
{
	const struct wait_site *best = NULL;
	int64_t longest_ns = -1;

	for (const struct wait_site *site = state->wait_sites; site < state->wait_sites + WAIT_SITES_MAX; site++) {
		int64_t seen_ns = MIN(site->seen.end_ns, stretch.end_ns) - MAX(site->seen.start_ns, stretch.start_ns);

		if ((cause == CAUSE_LOCK) == (site->where.activity == CAUSE_LOCK) && seen_ns > longest_ns) {
			longest_ns = seen_ns;
			best = site;
		}
	}
	return best;
}
