/* A frame's parts begin as what its presenting thread did. The usual amount of its waits goes to what the other frame
 * threads usually do meanwhile. In a slow frame, the surplus of its waits goes to what the awaited thread did. */
#include "core/blame.h"

#include "base/macros.h"
#include "core/detail.h"
#include "core/marks.h"
#include "core/suspects.h"
#include "core/usual.h"

#define MEMORY_NS NS_PER_S
#define IN_TURN_NS (100.f * NS_PER_MS)
#define DOING_DISPLAY (DOING(CAUSE_PRESENT) | DOING(ACTIVITY_SUBMIT_BLOCKED))

/* A slow frame's time beyond the usual, and for each cause the thread that has most of it. */
struct surplus {
	struct mix mix;
	const struct history *threads[CAUSE_COUNT];
	const struct history *driver_thread;
	float driver_ns;
};

static struct mix presenter_mix(const struct evidence *evidence)
{
	const struct history *presenter = threads_find(evidence->threads, evidence->frame->tid);
	struct interval span = evidence->frame->span;
	struct mix mix = { 0 };

	if (presenter)
		timeline_sum(&presenter->timeline, span, evidence->gpu_busy, &mix);

	/* While the process is stopped, its threads seem to stay at whatever they were last seen at. */
	for (size_t i = 0; i < evidence->stops->count; i++) {
		struct interval stop = { MAX(evidence->stops->at[i].start_ns, span.start_ns),
			                     MIN(evidence->stops->at[i].end_ns, span.end_ns) };
		float left_ns = (float)(stop.end_ns - stop.start_ns);

		if (left_ns <= 0)
			continue;
		mix.ns[CAUSE_STOPPED] += left_ns;
		left_ns -= mix_take(&mix, DOING(CAUSE_UNATTRIBUTED), left_ns);
		left_ns -= mix_take(&mix, ~(DOING_CODE | DOING(CAUSE_STOPPED)), left_ns);
		mix_take(&mix, DOING_CODE, left_ns);
	}
	return mix;
}

static struct mix resolve_usual_waits(const struct evidence *evidence, struct mix mix)
{
	const struct crew *crew = evidence->crew;
	float length_ns = mix_total(&mix, DOING_ANYTHING), work = mix_total(&crew->work, DOING_ANYTHING);

	if (work > 0)
		mix_add(&mix, &crew->work, DOING_ANYTHING, mix_take(&mix, DOING_HANDOFFS, work * length_ns) / work);
	/* Last, since a thread that waits for each present to be shown does so whatever holds the frames up. */
	mix.ns[CAUSE_PRESENT] += mix_take(&mix, DOING_HANDOFFS, crew->displaying * length_ns);
	mix.ns[ACTIVITY_NAP] += mix_take(&mix, DOING_HANDOFFS, crew->napping * length_ns);
	/* A software driver's threads are the GPU. */
	mix.ns[CAUSE_GPU] += mix_take(&mix, DOING_DISPLAY, crew->driver_running * length_ns - mix.ns[CAUSE_GPU]);
	return mix;
}

static void charge(struct surplus *surplus, const struct suspect *suspect, float ns)
{
	struct mix share = { 0 };

	mix_add(&share, &suspect->growth, DOING_ANYTHING, ns / suspect->growth_ns);

	struct parts had = mix_by_cause(&surplus->mix, DOING_ANYTHING), adds = mix_by_cause(&share, DOING_ANYTHING);

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		if (adds.ns[cause] > had.ns[cause])
			surplus->threads[cause] = suspect->thread;
	mix_add(&surplus->mix, &share, DOING_ANYTHING, 1);
}

/* Hands the surplus of the set's activities to one suspect, or to two that stalled in turn. */
static bool follow(const struct evidence *evidence, enum wait_kind kind, uint32_t set, int64_t usual_ns,
                   struct surplus *surplus)
{
	struct wait wait = { kind, mix_total(&surplus->mix, set), usual_ns, NULL };
	struct suspect first = suspects_find(evidence, &wait), second = { 0 };
	float whole_ns = wait.ns, second_ns = 0;
	bool needs_second = false;

	/* Two threads that worked in turn may each be short of half. */
	if (!first.thread && kind == WAIT_BLOCKED && wait.ns >= IN_TURN_NS) {
		first = suspects_find(evidence, &(struct wait){ kind, wait.ns * 2 / 3, usual_ns, NULL });
		needs_second = true;
	}
	if (!first.thread)
		return false;
	wait.ns -= first.growth_ns;
	wait.cleared = first.thread;
	if (wait.ns > MAX(whole_ns / 5, 10.f * NS_PER_MS))
		second = suspects_find(evidence, &wait);
	if (second.thread && second.growth_ns < 1.5f * wait.ns)
		second_ns = MIN(second.growth_ns, wait.ns);
	if (needs_second && second_ns <= 0)
		return false;
	mix_take(&surplus->mix, set, whole_ns);
	/* Many a wait spins for a while before it blocks. What overlaps the stall was such a wait. */
	if (-wait.ns > whole_ns / 4)
		whole_ns += mix_take(&surplus->mix, DOING_RUNNABLE, -wait.ns);
	if (second_ns > 0)
		charge(surplus, &second, second_ns);

	/* The looks blur a stall's edges. What is more than that stays a hand-off. */
	float unseen_ns = MAX(wait.ns - second_ns - 10.f * NS_PER_MS - whole_ns / 10, 0);

	surplus->mix.ns[CAUSE_HANDOFF] += unseen_ns;
	charge(surplus, &first, whole_ns - second_ns - unseen_ns);
	return true;
}

static void follow_waits(const struct evidence *evidence, const struct slow_frame *slow, struct surplus *surplus)
{
	const struct history *presenter = threads_find(evidence->threads, evidence->frame->tid);
	const struct mix *mix = &surplus->mix;
	float notable_ns = (float)MAX(slow->length_ns - slow->usual_ns, NS_PER_MS) / 4;
	float polling_ns = mix_total(mix, DOING(ACTIVITY_NAP) | DOING(ACTIVITY_KERNEL));
	uint32_t spinning = DOING_RUNNABLE | DOING_HANDOFFS;

	if (presenter && suspects_yields(presenter))
		polling_ns += mix->ns[CAUSE_PREEMPTED];
	if (mix_total(mix, DOING_HANDOFFS) >= notable_ns &&
	    follow(evidence, WAIT_BLOCKED, DOING_HANDOFFS, slow->usual_ns, surplus))
		return;
	if (polling_ns >= MAX(notable_ns / 2, 0.4f * mix_total(mix, DOING_CODE)))
		follow(evidence, WAIT_POLLING, spinning | DOING(ACTIVITY_NAP), slow->usual_ns, surplus);
	else if (mix_total(mix, DOING_CODE) >= notable_ns)
		follow(evidence, WAIT_SPINNING, spinning, slow->usual_ns, surplus);
}

/* Drivers put work off until execution, and a software driver does all of it on threads of its own. */
static void follow_into_driver(const struct evidence *evidence, int64_t usual_ns, struct surplus *surplus)
{
	float waited_ns = mix_total(&surplus->mix, DOING_DEVICE_WAITS), all_ran_ns = 0;
	struct suspect driver =
		waited_ns > NS_PER_MS ? suspects_find_in_driver(evidence, usual_ns, &all_ran_ns) : (struct suspect){ 0 };

	if (!driver.thread || driver.growth_ns < waited_ns / 4)
		return;

	float moved_ns = mix_take(&surplus->mix, DOING_DEVICE_WAITS, driver.growth_ns * 2);

	/* It shares the processors with its fellows, so waiting for one matters only if they did little more than usual. */
	if (all_ran_ns < MIN(waited_ns, driver.growth_ns * 2) / 4) {
		if (moved_ns > surplus->mix.ns[CAUSE_PREEMPTED])
			surplus->threads[CAUSE_PREEMPTED] = driver.thread;
		surplus->mix.ns[CAUSE_PREEMPTED] += moved_ns;
		return;
	}
	surplus->mix.ns[CAUSE_GPU] += moved_ns;
	surplus->driver_thread = driver.thread;
	surplus->driver_ns = driver.growth_ns - driver.growth.ns[CAUSE_PREEMPTED];
	if (!surplus->threads[CAUSE_GPU])
		surplus->threads[CAUSE_GPU] = surplus->threads[surplus->threads[CAUSE_PRESENT] ? CAUSE_PRESENT : CAUSE_SUBMIT];
}

/* A processor that one of our own threads took is our doing. */
static void own_up(const struct evidence *evidence, struct surplus *surplus)
{
	const struct history *victim = surplus->threads[CAUSE_PREEMPTED];

	victim = victim ? victim : threads_find(evidence->threads, evidence->frame->tid);
	for (size_t i = 0; victim && i < evidence->threads->count; i++) {
		const struct history *thread = evidence->threads->all[i];

		if (thread->owner != OWNER_CULPRIT || thread->processor != victim->processor)
			continue;

		float ran_ns = (float)timeline_running_ns(&thread->timeline, evidence->frame->span);
		float taken_ns = mix_take(&surplus->mix, DOING(CAUSE_PREEMPTED), ran_ns);

		if (taken_ns > surplus->mix.ns[CAUSE_OVERLAY])
			surplus->threads[CAUSE_OVERLAY] = thread;
		surplus->mix.ns[CAUSE_OVERLAY] += taken_ns;
	}
}

static enum cause grew_most(const struct parts *parts, const struct parts *usual, int64_t excess_ns)
{
	enum cause most = CAUSE_UNATTRIBUTED;
	int64_t most_ns = MAX(excess_ns / 4, 1) - 1;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		if (parts->ns[cause] - usual->ns[cause] > most_ns) {
			most_ns = parts->ns[cause] - usual->ns[cause];
			most = cause;
		}
	}
	return most;
}

/* Of an ordinary frame's time. A hand-off that no thread's work accounts for is a wait for a timer, as a video player's
 * is, or for the compositor. */
static int64_t paced_ns(const struct evidence *evidence, const struct mix *mix)
{
	uint32_t unexplained = evidence->crew->count ? DOING_HANDOFFS : 0;

	return (int64_t)mix_total(mix, DOING(CAUSE_PACING) | DOING(CAUSE_PRESENT) | DOING_SLEEPS | unexplained);
}

/* Where an acquire returns at once, the wait for the display lands in a fence, with the GPU idle. */
static int64_t idle_gpu_wait_ns(const struct evidence *evidence, const struct judged_frame *judged)
{
	struct interval span = evidence->frame->span;

	if (judged->gpu_ns == ABSENT)
		return 0;

	int64_t timed_ns = intervals_overlap_ns(evidence->gpu_busy, span.start_ns, span.end_ns);
	int64_t in_software_ns = (int64_t)(evidence->crew->driver_running * (float)judged->length_ns);

	return MAX(judged->parts.ns[CAUSE_GPU] - MAX(timed_ns, in_software_ns), 0);
}

static void blame_slow(const struct blame *blame, const struct evidence *evidence, const struct mix *mix,
                       struct judged_frame *judged, struct slow_frame *slow)
{
	struct mix usual = { 0 }, ordinary;
	struct surplus surplus = { 0 };
	bool is_late = slow->length_ns >= usual_slow_from_ns(slow->usual_ns);

	mix_add(&usual, &blame->usual_shares, DOING_ANYTHING, (float)slow->usual_ns);
	for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
		ordinary.ns[activity] = MIN(mix->ns[activity], usual.ns[activity]);
		surplus.mix.ns[activity] = mix->ns[activity] - ordinary.ns[activity];
	}
	mix_fold_preemption(&surplus.mix);
	/* The limiter plans no frame longer than usual, so its wait overran only if the thread was not let run. */
	if (is_late)
		surplus.mix.ns[CAUSE_PREEMPTED] +=
			mix_take(&surplus.mix, DOING(CAUSE_PACING), (float)(slow->length_ns - slow->usual_ns));
	follow_waits(evidence, slow, &surplus);
	follow_into_driver(evidence, slow->usual_ns, &surplus);
	own_up(evidence, &surplus);

	struct mix whole = resolve_usual_waits(evidence, ordinary);

	judged->paced_ns = paced_ns(evidence, &whole);
	usual = resolve_usual_waits(evidence, usual);
	mix_add(&whole, &surplus.mix, DOING_ANYTHING, 1);
	judged->parts = slow->parts = mix_to_parts(&whole, slow->length_ns);

	struct parts usual_parts = mix_by_cause(&usual, DOING_ANYTHING);

	/* Just after a change of limit, the usual shares are still those of the old one. */
	if (is_late)
		usual_parts.ns[CAUSE_PACING] = slow->parts.ns[CAUSE_PACING];
	slow->cause = grew_most(&slow->parts, &usual_parts, slow->length_ns - slow->usual_ns);

	struct culprit culprit = {
		.thread = surplus.threads[slow->cause],
		.driver_thread = surplus.driver_thread,
		.driver_ns = (int64_t)surplus.driver_ns,
	};

	if (!culprit.thread)
		culprit.thread = threads_find(evidence->threads, evidence->frame->tid);
	marks_gather(evidence, culprit.thread, &judged->work);
	slow->work = judged->work;
	detail_write(evidence, &culprit, slow);
}

void blame_frame(struct blame *blame, const struct evidence *evidence, bool is_ordinary, struct judged_frame *judged,
                 struct slow_frame *slow)
{
	struct mix mix = presenter_mix(evidence);

	if (slow)
		blame_slow(blame, evidence, &mix, judged, slow);
	if (is_ordinary) {
		blame->learnt_ns = MIN(blame->learnt_ns, MEMORY_NS) + judged->length_ns;
		for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
			float *share = &blame->usual_shares.ns[activity];

			*share += (mix.ns[activity] - *share * (float)judged->length_ns) / (float)blame->learnt_ns;
		}
	}
	if (slow)
		return;
	mix = resolve_usual_waits(evidence, mix);
	judged->parts = mix_to_parts(&mix, judged->length_ns);
	judged->paced_ns = paced_ns(evidence, &mix) + idle_gpu_wait_ns(evidence, judged);
	marks_gather(evidence, NULL, &judged->work);
}
