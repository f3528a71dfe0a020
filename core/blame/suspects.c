/* The kernel does not report which thread woke which. But along a chain of hand-offs, each thread only waits more than
 * usual, and the thread at the end of the chain does more of something else:
 *
 *     present  ====|........................................|====|   waits 60 ms more
 *     render   ==|.......................................|===|       waits 60 ms more
 *     game     =|#### reading a file ###################|==|         does 60 ms more of `file`: the culprit
 *     audio    .=....=....=....=....=....=....=....=....=....=...    as always
 *     loader          |#### compiling ##############################  still busy when the frame ended
 *
 * So each thread is compared with its own baseline. A thread whose activity grew by about the length of the wait is a
 * candidate. The candidate with the strongest kind of evidence (enum rank) is the suspect. */
#include "core/blame/suspects.h"

#include <math.h>

#include "base/macros.h"
#include "core/blame/wait_sites.h"

/* Threads are sampled about every 9 ms, which limits how well the length of a block is known. */
#define BLUR_NS (6.f * NS_PER_MS)
#define COINCIDENCE_NS (30.f * NS_PER_MS)
#define BASELINE_MIN_NS (100.f * NS_PER_MS)
#define BASELINE_SHARE 0.05f
#define SATURATED_SHARE 0.9f

/* Kinds of evidence, strongest first. */
enum rank {
	RANK_LOCKED,        /* A frame thread blocked on a lock. It outranks the holder, which stalls too. */
	RANK_STALLED,       /* A frame thread in an activity that is never a way of waiting. */
	RANK_AWAITS_DEVICE, /* A frame thread waiting for the GPU or the display. */
	RANK_RAN_LONGER,    /* A frame thread that ran for longer. It may have been spinning. */
	RANK_ALWAYS_RUNS,   /* The same, for a saturated thread that is known to make frames. */
	RANK_CALLED_ON,     /* A normally idle thread that finished just before the frame did. */
	RANK_NAPPED,        /* A frame thread that napped, and normally does not. It may have been polling. */
	RANK_AWAITS_OUTSIDE,
	RANK_COINCIDENT,     /* A thread that finished just before the frame did, and often has such bursts. */
	RANK_BY_ELIMINATION, /* A saturated thread, when nothing else could have ended the wait. */
	RANK_YIELDED,        /* A frame thread that seemed to be yielding, when nothing else grew. */
	RANK_NONE,
};

struct candidate {
	struct suspect suspect;
	enum rank rank;
	float fit; /* Larger is better, within a rank. */
};

static float length_of(struct interval interval)
{
	return (float)(interval.end_ns - interval.start_ns);
}

static bool has_baseline(const struct thread_state *thread, uint32_t set)
{
	return activity_times_total(&thread->baseline.shares, set) >= BASELINE_SHARE;
}

/* Returns the set of activities in which the thread spends its idle time. */
static uint32_t idling(const struct thread_state *thread)
{
	uint32_t set = ACTIVITY_BIT(CAUSE_HANDOFF) | ACTIVITY_BIT(CAUSE_UNATTRIBUTED);

	if (has_baseline(thread, ACTIVITIES_SLEEPS) || thread->baseline.is_frame_thread)
		set |= ACTIVITY_BIT(ACTIVITY_NAP);
	if (has_baseline(thread, ACTIVITIES_OUTSIDE_WAITS))
		set |= ACTIVITIES_OUTSIDE_WAITS;
	if (has_baseline(thread, ACTIVITIES_SLEEPS) && !thread->baseline.is_frame_thread)
		set |= ACTIVITY_BIT(CAUSE_SLEEP);
	return set;
}

static void drop_shrinkage(struct activity_times *growth, uint32_t set)
{
	for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
		if (ACTIVITY_BIT(activity) & set)
			growth->ns[activity] = MAX(growth->ns[activity], 0);
}

/* Keeps only the growth of the set's sum. For activities that replace one another from frame to frame. */
static void keep_net_growth(struct activity_times *growth, uint32_t set)
{
	float net_ns = MAX(activity_times_total(growth, set), 0);

	drop_shrinkage(growth, set);
	activity_times_take(growth, set, activity_times_total(growth, set) - net_ns);
}

/* Returns what the thread did beyond its baseline. The activities in `by_frame` are expected once a frame, however long
 * the frame is, so their baseline is scaled by `usual_ns`. All others are expected at their usual rate. */
static struct activity_times growth_in(const struct evidence *evidence, const struct thread_state *thread,
                                       struct interval stretch, uint32_t by_frame, float usual_ns)
{
	struct activity_times growth = { 0 };

	timeline_sum(&thread->timeline, stretch, evidence->gpu_busy, &growth);
	activity_times_add(&growth, &thread->baseline.shares, by_frame, -usual_ns);
	activity_times_add(&growth, &thread->baseline.shares, ~by_frame, -length_of(stretch));
	keep_net_growth(&growth, ACTIVITIES_CODE);
	keep_net_growth(&growth, ACTIVITIES_DEVICE_WAITS);
	drop_shrinkage(&growth, ACTIVITIES_ANYTHING);
	activity_times_fold_preemption(&growth);
	return growth;
}

static struct candidate candidate_of(struct thread_state *thread, const struct activity_times *growth, uint32_t set,
                                     enum rank rank)
{
	struct candidate candidate = { .suspect.thread = thread, .rank = rank };

	activity_times_add(&candidate.suspect.growth, growth, set, 1);
	candidate.fit = candidate.suspect.growth_ns = activity_times_total(growth, set);
	return candidate;
}

/* Returns true if the thread kept up its usual naps or reads during the frame. It then runs on its own clock. */
static bool kept_its_rhythm(const struct evidence *evidence, const struct thread_state *thread)
{
	uint32_t rests =
		ACTIVITIES_SLEEPS | (has_baseline(thread, ACTIVITY_BIT(CAUSE_FILE)) ? ACTIVITY_BIT(CAUSE_FILE) : 0);
	struct interval span = evidence->frame->span;
	struct activity_times times = { 0 };

	timeline_sum(&thread->timeline, span, NULL, &times);
	return has_baseline(thread, rests) &&
	       activity_times_total(&times, rests) >=
	           0.75f * activity_times_total(&thread->baseline.shares, rests) * length_of(span);
}

static bool is_trusted(const struct thread_state *thread)
{
	return thread->baseline.is_trusted || thread->owner == OWNER_GAME_MAIN ||
	       activity_times_total(&thread->baseline.shares, ACTIVITIES_HANDOFFS) >= 0.01f;
}

bool suspects_yields(const struct thread_state *thread)
{
	const struct activity_times *shares = &thread->baseline.shares;

	return shares->ns[ACTIVITY_KERNEL] >= BASELINE_SHARE &&
	       activity_times_total(shares, ACTIVITIES_HANDOFFS | ACTIVITIES_SLEEPS) < BASELINE_SHARE;
}

static enum rank rank_running(const struct evidence *evidence, const struct thread_state *thread,
                              const struct activity_times *growth)
{
	if (kept_its_rhythm(evidence, thread))
		return RANK_NONE;

	bool hardly_ran = activity_times_total(growth, ACTIVITIES_CODE) < 0.25f * growth->ns[CAUSE_PREEMPTED];
	float kernel_share = growth->ns[ACTIVITY_KERNEL] / MAX(activity_times_total(growth, ACTIVITIES_CODE), 1);

	if (suspects_yields(thread) ? hardly_ran || kernel_share > 0.2f : !hardly_ran && kernel_share > 0.4f)
		return RANK_YIELDED;
	if (activity_times_total(&thread->baseline.shares, ACTIVITIES_RUNNABLE) < SATURATED_SHARE)
		return RANK_RAN_LONGER;
	return is_trusted(thread) ? RANK_ALWAYS_RUNS : RANK_BY_ELIMINATION;
}

/* An activity that continues after the frame has ended cannot be what held the frame up. */
static bool outlasted_frame(const struct evidence *evidence, const struct thread_state *thread, enum cause cause)
{
	struct interval after = { evidence->frame->span.end_ns, evidence->frame->span.end_ns + 12 * NS_PER_MS };
	struct activity_times times = { 0 };

	timeline_sum(&thread->timeline, after, NULL, &times);
	return times.ns[cause] > 0.8f * length_of(after);
}

static enum rank rank_cause(const struct evidence *evidence, const struct thread_state *thread,
                            const struct activity_times *growth, enum cause cause)
{
	const struct wait_site *lock = wait_sites_find(thread, CAUSE_LOCK, evidence->window);

	switch (cause) {
	case CAUSE_CPU:
	case CAUSE_PREEMPTED:
		return rank_running(evidence, thread, growth);
	case CAUSE_GPU:
	case CAUSE_PRESENT:
		return RANK_AWAITS_DEVICE;
	case CAUSE_PACING:
		return RANK_NONE;
	case CAUSE_HANDOFF:
		return RANK_AWAITS_OUTSIDE;
	case CAUSE_LOCK:
		if (lock && lock->where.holder == evidence->frame->tid)
			return RANK_NONE;
		return outlasted_frame(evidence, thread, cause) ? RANK_NONE : RANK_LOCKED;
	default:
		return outlasted_frame(evidence, thread, cause) ? RANK_NONE : RANK_STALLED;
	}
}

static struct candidate weigh_frame_thread(const struct evidence *evidence, const struct wait *wait,
                                           struct thread_state *thread)
{
	float usual_ns = (float)(evidence->frame->span.start_ns - evidence->window.start_ns + wait->usual_frame_ns);
	struct activity_times growth =
		growth_in(evidence, thread, evidence->window, ACTIVITIES_RUNNABLE | ACTIVITIES_DEVICE_WAITS, usual_ns);
	uint32_t set = ~idling(thread);

	if (!has_baseline(thread, ACTIVITIES_SLEEPS) && growth.ns[ACTIVITY_NAP] > activity_times_total(&growth, set))
		return candidate_of(thread, &growth, ACTIVITY_BIT(ACTIVITY_NAP), RANK_NAPPED);
	return candidate_of(thread, &growth, set,
	                    rank_cause(evidence, thread, &growth, activity_times_largest_cause(&growth, set)));
}

static struct candidate weigh_other_thread(const struct evidence *evidence, const struct wait *wait,
                                           struct thread_state *thread)
{
	uint32_t set = ~idling(thread);
	struct interval span = evidence->frame->span;
	struct interval burst = timeline_longest_burst(&thread->timeline, evidence->window, set);
	/* Samples grow sparser as a frame grows longer. */
	float blur_ns = BLUR_NS / 2 + length_of(span) / 25, slack_ns = (float)(span.end_ns - burst.end_ns);
	bool goes_on = !thread->ended && burst.end_ns == thread->at_ns;

	if (!burst.end_ns || goes_on || slack_ns < -blur_ns || slack_ns > 2 * (float)wait->usual_frame_ns + 2 * blur_ns)
		return (struct candidate){ .rank = RANK_NONE };

	struct interval overlap = { MAX(burst.start_ns, evidence->window.start_ns), MIN(burst.end_ns, span.end_ns) };
	struct activity_times growth = growth_in(evidence, thread, overlap, 0, 0);
	enum cause cause = activity_times_largest_cause(&growth, set);
	/* A thread that wakes from long sleeps runs on its own timer, so no other thread asked for its work. */
	bool keeps_time = has_baseline(thread, ACTIVITIES_SLEEPS) && thread->usual_sleep_ns > 2 * POLL_SLEEP_NS;
	bool is_rare = (activity_times_total(&thread->baseline.shares, set) < 0.02f && !keeps_time) || cause == CAUSE_LOCK;
	struct candidate candidate = candidate_of(thread, &growth, set, is_rare ? RANK_CALLED_ON : RANK_COINCIDENT);

	/* A lock's holder, or a thread that takes a processor, is busy for as long as its victim stalls. Prefer the
	 * victim. */
	float victim = cause == CAUSE_LOCK ? 2 : growth.ns[CAUSE_PREEMPTED] / MAX(candidate.suspect.growth_ns, 1);

	candidate.fit = victim * wait->ns - fabsf(length_of(burst) - wait->ns) - fabsf(slack_ns) / 2;
	/* A thread that mostly waited or napped is weak evidence: it may have been waiting for the real culprit. */
	if (cause == CAUSE_HANDOFF || growth.ns[ACTIVITY_NAP] > candidate.suspect.growth_ns / 2)
		candidate.fit -= wait->ns;
	return candidate;
}

/* While a game loads, there are no ordinary frames to learn from. Even its main thread may not be a frame thread
 * yet. */
static struct candidate weigh_thread_without_baseline(const struct evidence *evidence, const struct wait *wait,
                                                      struct thread_state *thread)
{
	bool is_main = thread->owner == OWNER_GAME_MAIN;

	if (!is_main && (thread->baseline.learnt_ns >= BASELINE_MIN_NS || evidence->frame_threads->count > 1))
		return (struct candidate){ .rank = RANK_NONE };

	struct candidate candidate = weigh_frame_thread(evidence, wait, thread);

	if (activity_times_total(&candidate.suspect.growth, ACTIVITIES_SLEEPS | ACTIVITIES_HANDOFFS) >
	    candidate.suspect.growth_ns / 2)
		candidate.rank = RANK_NONE;
	candidate.rank = MAX(candidate.rank, RANK_BY_ELIMINATION);
	candidate.fit += is_main ? wait->ns : 0;
	return candidate;
}

static bool is_enough(const struct evidence *evidence, const struct wait *wait, const struct candidate *candidate)
{
	float growth_ns = candidate->suspect.growth_ns;

	if (candidate->rank == RANK_NONE || (wait->gpu_was_idle && candidate->suspect.growth.ns[CAUSE_GPU] > growth_ns / 2))
		return false;
	/* Short bursts are common enough for one to fit a short wait by chance. */
	if (candidate->rank == RANK_COINCIDENT && wait->ns < COINCIDENCE_NS)
		return false;
	if (wait->kind == WAIT_BLOCKED)
		return growth_ns >= CLAMP(wait->ns - BLUR_NS, 0.35f * wait->ns, 0.5f * wait->ns);
	if (growth_ns < CLAMP(0.8f * wait->ns - BLUR_NS, 0.5f * wait->ns, 0.7f * wait->ns))
		return false;
	if (wait->kind == WAIT_POLLING)
		return candidate->rank < RANK_BY_ELIMINATION;

	const struct thread_state *presenter = threads_find(evidence->threads, evidence->frame->tid);
	bool always_spins = presenter && activity_times_total(&presenter->baseline.shares, ACTIVITIES_RUNNABLE) >= 0.6f;

	return candidate->rank <= RANK_STALLED || (candidate->rank == RANK_RAN_LONGER && always_spins);
}

/* A frame thread's long wait on a pipe or a socket may be for another process, so weak suspects are dropped. */
static bool any_waited_outside(const struct evidence *evidence, const struct wait *wait)
{
	for (size_t i = 0; i < evidence->frame_threads->count; i++) {
		const struct thread_state *thread = threads_find(evidence->threads, evidence->frame_threads->tids[i]);
		struct activity_times times = { 0 };

		if (thread && thread->baseline.is_trusted)
			timeline_sum(&thread->timeline, evidence->frame->span, NULL, &times);
		if (activity_times_total(&times, ACTIVITIES_OUTSIDE_WAITS) > 0.7f * wait->ns)
			return true;
	}
	return false;
}

struct suspect suspects_find(const struct evidence *evidence, const struct wait *wait)
{
	struct candidate best = { .rank = RANK_NONE };

	for (size_t i = 0; i < evidence->threads->count; i++) {
		struct thread_state *thread = evidence->threads->all[i];

		if (thread->tid == evidence->frame->tid || thread == wait->cleared || thread->owner == OWNER_DRIVER ||
		    thread->owner == OWNER_CULPRIT)
			continue;

		struct candidate candidate = thread->baseline.is_frame_thread ? weigh_frame_thread(evidence, wait, thread)
		                                                              : weigh_other_thread(evidence, wait, thread);

		if (!thread->baseline.is_frame_thread && !is_enough(evidence, wait, &candidate))
			candidate = weigh_thread_without_baseline(evidence, wait, thread);
		if (is_enough(evidence, wait, &candidate) &&
		    (candidate.rank < best.rank || (candidate.rank == best.rank && candidate.fit > best.fit)))
			best = candidate;
	}
	if (best.rank >= RANK_COINCIDENT && any_waited_outside(evidence, wait))
		return (struct suspect){ 0 };
	if (best.suspect.thread && best.rank <= RANK_STALLED)
		best.suspect.thread->baseline.trust = 1;
	return best.suspect;
}

struct suspect suspects_find_in_driver(const struct evidence *evidence, int64_t usual_frame_ns, float *all_ran_ns)
{
	struct suspect best = { 0 };

	for (size_t i = 0; i < evidence->threads->count; i++) {
		struct thread_state *thread = evidence->threads->all[i];

		if (thread->owner != OWNER_DRIVER)
			continue;

		struct activity_times growth =
			growth_in(evidence, thread, evidence->frame->span, ACTIVITIES_ANYTHING, (float)usual_frame_ns);
		uint32_t set = ACTIVITIES_RUNNABLE | ACTIVITY_BIT(CAUSE_FILE) | ACTIVITY_BIT(CAUSE_PAGING);
		struct suspect suspect = candidate_of(thread, &growth, set, RANK_NONE).suspect;

		*all_ran_ns += suspect.growth_ns - growth.ns[CAUSE_PREEMPTED];
		if (suspect.growth_ns > best.growth_ns)
			best = suspect;
	}
	return best;
}
