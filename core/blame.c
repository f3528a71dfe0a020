/* A frame's parts begin as what its presenting thread did. The usual amount of its waits goes to what the other frame
 * threads usually do meanwhile. In a slow frame, the surplus of its waits goes to what the awaited thread did. */
#include "core/blame.h"

#include <math.h>

#include "base/macros.h"
#include "core/detail.h"
#include "core/marks.h"
#include "core/suspects.h"
#include "core/usual.h"

#define MEMORY_NS NS_PER_S
#define IDLE_SHARE 0.7f
#define IN_TURN_NS (100.f * NS_PER_MS)

/* A slow frame's time beyond the usual, and for each cause the thread that has most of it. */
struct surplus {
	struct mix mix;
	const struct history *threads[CAUSE_COUNT];
	bool gpu_was_idle;
	/* The thread of a software driver that did most beyond its habits, and how much longer they all ran. */
	struct suspect driver;
	float all_ran_ns;
	bool driver_ran;
};

static struct mix presenter_mix(const struct evidence *evidence, const struct intervals *gpu_busy)
{
	const struct history *presenter = threads_find(evidence->threads, evidence->frame->tid);
	struct interval span = evidence->frame->span;
	struct mix mix = { 0 };

	if (presenter)
		timeline_sum(&presenter->timeline, span, gpu_busy, &mix);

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
	struct wait wait = { kind, mix_total(&surplus->mix, set), usual_ns, NULL, surplus->gpu_was_idle };
	struct suspect first = suspects_find(evidence, &wait), second = { 0 };
	float whole_ns = wait.ns, second_ns = 0;
	bool needs_second = false;

	/* Two threads that worked in turn may each be short of half. */
	if (!first.thread && kind == WAIT_BLOCKED && wait.ns >= IN_TURN_NS) {
		first = suspects_find(evidence, &(struct wait){ kind, wait.ns * 2 / 3, usual_ns, NULL, wait.gpu_was_idle });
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

/* A software driver does the GPU's work on threads of its own. */
static void follow_into_driver(struct surplus *surplus)
{
	float waited_ns = mix_total(&surplus->mix, DOING_DEVICE_WAITS);
	struct suspect driver = surplus->driver;

	if (!driver.thread || waited_ns <= NS_PER_MS || driver.growth_ns < waited_ns / 4)
		return;

	float moved_ns = mix_take(&surplus->mix, DOING_DEVICE_WAITS, driver.growth_ns * 2);

	/* It shares the processors with its fellows, so waiting for one matters only if they did little more than usual. */
	if (surplus->all_ran_ns < MIN(waited_ns, driver.growth_ns * 2) / 4) {
		if (moved_ns > surplus->mix.ns[CAUSE_PREEMPTED])
			surplus->threads[CAUSE_PREEMPTED] = driver.thread;
		surplus->mix.ns[CAUSE_PREEMPTED] += moved_ns;
		return;
	}
	surplus->mix.ns[CAUSE_GPU] += moved_ns;
	surplus->driver_ran = true;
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

/* Timestamps tell more exactly which waits were for the GPU. A fence or a semaphore that was awaited while the GPU was
 * idle was held by another thread or process. */
static void apply_timestamps(const struct evidence *evidence, const struct mix *mix, const struct slow_frame *slow,
                             struct surplus *surplus)
{
	struct interval span = evidence->frame->span;
	float more_ns = presenter_mix(evidence, evidence->gpu_busy).ns[CAUSE_GPU] - mix->ns[CAUSE_GPU];
	int64_t busy_ns = intervals_overlap_ns(evidence->gpu_busy, span.start_ns, span.end_ns);
	int64_t notable_ns = (slow->length_ns - slow->usual_ns) / 4;

	surplus->mix.ns[CAUSE_GPU] += mix_take(&surplus->mix, DOING_DISPLAY, more_ns);
	surplus->mix.ns[CAUSE_PRESENT] += mix_take(&surplus->mix, DOING(CAUSE_GPU), -more_ns);
	surplus->gpu_was_idle = evidence->gpu_is_all_timed && busy_ns < slow->usual_ns + notable_ns &&
	                        surplus->driver.growth_ns < (float)notable_ns;
	if (surplus->gpu_was_idle)
		surplus->mix.ns[CAUSE_HANDOFF] += mix_take(&surplus->mix, DOING(CAUSE_GPU), INFINITY);
}

/* An event loop with nothing to draw waits for input, or goes on with its usual naps. A longer sleep is a stall. */
static enum idling idling_in(const struct mix *mix)
{
	float naps_ns = mix->ns[ACTIVITY_NAP], input_ns = mix->ns[ACTIVITY_INPUT_WAIT];

	if (naps_ns + input_ns < IDLE_SHARE * mix_total(mix, ~DOING(CAUSE_PREEMPTED)))
		return IDLING_NOT;
	return input_ns > naps_ns ? IDLING_INPUT : IDLING_NAPS;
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
	if (evidence->frame->is_software)
		surplus.driver = suspects_find_in_driver(evidence, slow->usual_ns, &surplus.all_ran_ns);
	apply_timestamps(evidence, mix, slow, &surplus);
	follow_waits(evidence, slow, &surplus);
	follow_into_driver(&surplus);
	own_up(evidence, &surplus);

	struct mix whole = bound_resolve(&blame->signs, evidence, ordinary, judged);

	usual = bound_resolve(&blame->signs, evidence, usual, NULL);
	mix_add(&whole, &surplus.mix, DOING_ANYTHING, 1);
	judged->idling = idling_in(&whole);
	judged->parts = slow->parts = mix_to_parts(&whole, slow->length_ns);

	struct parts usual_parts = mix_by_cause(&usual, DOING_ANYTHING);

	/* Just after a change of limit, the usual shares are still those of the old one. */
	if (is_late)
		usual_parts.ns[CAUSE_PACING] = slow->parts.ns[CAUSE_PACING];
	slow->cause = grew_most(&slow->parts, &usual_parts, slow->length_ns - slow->usual_ns);

	struct culprit culprit = {
		.thread = surplus.threads[slow->cause],
		.driver_thread = surplus.driver_ran ? surplus.driver.thread : NULL,
		.driver_ns = (int64_t)(surplus.driver.growth_ns - surplus.driver.growth.ns[CAUSE_PREEMPTED]),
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
	struct mix mix = presenter_mix(evidence, evidence->gpu_awaited);

	bound_learn(&blame->signs, evidence, &mix, is_ordinary);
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
	mix = bound_resolve(&blame->signs, evidence, mix, judged);
	judged->parts = mix_to_parts(&mix, judged->length_ns);
	judged->idling = idling_in(&mix);
	marks_gather(evidence, NULL, &judged->work);
}
