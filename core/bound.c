/* A presenting thread that waits for others waits for whichever of them takes longest. With a frame of 16 ms:
 *
 *     game thread   ######zzzzzzzzzz    6 ms of work, and a sleep
 *     render        ...#######......    7 ms
 *     GPU           ####......######    10 ms
 *
 * The work comes to 23 ms, and yet only the sleep sets the rate. So a limiter has the first claim to the wait, then the
 * busiest thread or the GPU, and only then the sum of the rest. */
#include "core/bound.h"

#include "base/macros.h"
#include "core/sightings.h"

#define MEMORY_NS (500.f * NS_PER_MS)
/* Beside a thread or a GPU that is this busy, a sleeping thread holds nothing back. */
#define SATURATED_SHARE 0.95f
/* A thread that waits for presents this much of the time has a queue of them, so the display is behind. */
#define QUEUED_SHARE 0.75f
#define POLLED_SHARE 0.8f
#define NOTABLE_SHARE 0.05f
/* A present can take this long with no vsync at all. */
#define VSYNC_NS_MIN (1.f * NS_PER_MS)
#define DOING_LIMITERS (DOING(CAUSE_PACING) | DOING_SLEEPS)

void bound_learn(struct bound_signs *signs, const struct evidence *evidence, const struct mix *mix, bool is_ordinary)
{
	const struct history *presenter = threads_find(evidence->threads, evidence->frame->tid);
	struct interval span = evidence->frame->span;
	float length_ns = (float)(span.end_ns - span.start_ns);
	uint32_t off_processor = DOING_DEVICE_WAITS | DOING_HANDOFFS | DOING_LIMITERS | DOING(CAUSE_PREEMPTED);

	cadence_add(&signs->cadence, span.end_ns - span.start_ns, is_ordinary);
	if (!is_ordinary || !presenter)
		return;

	float running_ns = MAX((float)timeline_running_ns(&presenter->timeline, span) - mix_total(mix, ~off_processor), 0);

	signs->wait_running += (running_ns - signs->wait_running * length_ns) / MAX(length_ns, MEMORY_NS);
}

/* Gives hand-offs to the activities in `shares`, up to those shares of the frame. */
static void claim(struct mix *mix, const struct mix *shares, float length_ns)
{
	float total = mix_total(shares, DOING_ANYTHING);

	if (total > 0)
		mix_add(mix, shares, DOING_ANYTHING, mix_take(mix, DOING_HANDOFFS, total * length_ns) / total);
}

static void claim_one(struct mix *mix, int activity, float ns)
{
	mix->ns[activity] += mix_take(mix, DOING_HANDOFFS, ns);
}

static void resolve_handoffs(const struct crew *crew, enum rate_lock lock, struct mix *mix, float length_ns)
{
	float limiting = lock == RATE_FREE ? crew->limiting : MAX(crew->limiting, crew->napping_in_step);
	bool is_queued = lock != RATE_FREE && crew->displaying >= QUEUED_SHARE;

	if (lock != RATE_STANDARD && mix_total(&crew->busiest, DOING_ANYTHING) >= SATURATED_SHARE)
		limiting = 0;
	claim_one(mix, ACTIVITY_NAP, limiting * length_ns);
	claim(mix, &crew->busiest, length_ns);
	claim_one(mix, CAUSE_PRESENT, is_queued ? length_ns : 0);
	claim(mix, &crew->other_work, length_ns);
	claim_one(mix, CAUSE_PRESENT, crew->displaying * length_ns);
	claim_one(mix, ACTIVITY_NAP, (crew->napping - limiting) * length_ns);
}

/* Very short naps beside a thread that hardly rests are a wait for it, and no limiter. */
static bool polls_busy_thread(const struct evidence *evidence)
{
	const struct history *presenter = threads_find(evidence->threads, evidence->frame->tid);

	return mix_total(&evidence->crew->busiest, DOING_ANYTHING) >= POLLED_SHARE && presenter &&
	       presenter->usual_sleep_ns <= POLL_SLEEP_NS;
}

struct mix bound_resolve(const struct bound_signs *signs, const struct evidence *evidence, struct mix mix,
                         struct judged_frame *judged)
{
	const struct crew *crew = evidence->crew;
	enum rate_lock lock = signs->cadence.lock;
	float length_ns = mix_total(&mix, DOING_ANYTHING), held_by_gpu_ns = 0;
	float least_ns = NOTABLE_SHARE * length_ns;

	if (lock != RATE_STANDARD && polls_busy_thread(evidence))
		mix.ns[CAUSE_HANDOFF] += mix_take(&mix, DOING(ACTIVITY_NAP), length_ns);
	/* Where an acquire returns at once, the wait for vsync lands in a fence. */
	if (lock == RATE_STANDARD && mix_total(&mix, DOING_LIMITERS | DOING_DISPLAY) < least_ns)
		mix.ns[CAUSE_PRESENT] += mix_take(&mix, DOING(CAUSE_GPU), mix.ns[CAUSE_GPU] - crew->driver_running * length_ns);
	resolve_handoffs(crew, lock, &mix, length_ns);
	/* A software driver's threads are the GPU. */
	mix.ns[CAUSE_GPU] += mix_take(&mix, DOING_DISPLAY, crew->driver_running * length_ns - mix.ns[CAUSE_GPU]);

	float display_ns = mix_total(&mix, DOING_DISPLAY);
	bool has_vsync = lock == RATE_STANDARD || (lock == RATE_STEADY && display_ns >= VSYNC_NS_MIN);

	/* If no clock holds the images back, then the GPU does. */
	if (!has_vsync)
		held_by_gpu_ns = mix_take(&mix, DOING_DISPLAY, display_ns - signs->wait_running * length_ns);
	mix.ns[CAUSE_GPU] += held_by_gpu_ns;
	if (!judged)
		return mix;

	struct interval span = evidence->frame->span;
	/* A steady hand-off that no thread's work accounts for is a wait for a timer, as in a video player. */
	uint32_t by_clock =
		(has_vsync ? DOING(CAUSE_PRESENT) : 0) | (lock != RATE_FREE && crew->count ? DOING_HANDOFFS : 0);
	int64_t awaited_ns = intervals_overlap_ns(evidence->gpu_awaited, span.start_ns, span.end_ns);

	judged->paced_ns = (int64_t)mix_total(&mix, DOING_LIMITERS | by_clock);
	judged->is_capped = !judged->slow && (lock == RATE_STANDARD || evidence->frame->limit_ns);
	judged->gpu_queued_ns = held_by_gpu_ns >= MAX(least_ns, VSYNC_NS_MIN)
	                            ? judged->length_ns
	                            : MAX(awaited_ns, (int64_t)(crew->driver_running * (float)judged->length_ns));
	return mix;
}
