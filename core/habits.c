#include "core/habits.h"

#include "base/macros.h"

#define MEMORY_NS (2.f * NS_PER_S)
#define MEMORY_FRAMES 120.f
#define TURNS_A_FRAME_MAX 3
#define DOING_WORK (~(DOING_HANDOFFS | DOING_SLEEPS | DOING(CAUSE_UNATTRIBUTED)))
#define DOING_CPU_WORK (DOING_WORK & ~DOING_DEVICE_WAITS)
#define GPU_SATURATED_SHARE 0.9f

void habits_count_turns(struct history *history, const struct look *look, uint64_t presents)
{
	struct habits *habits = &history->habits;

	habits->turns_in_frame += (float)look->turns;
	if (history->at_ns && presents != history->presents) {
		float kept = MIN(MEMORY_FRAMES / MAX(habits->frames, 1), 1), frames = (float)(presents - history->presents);

		/* The many turns of one long stall do not make a frame thread. */
		habits->turns = habits->turns * kept + MIN(habits->turns_in_frame, TURNS_A_FRAME_MAX * frames);
		habits->frames = habits->frames * kept + frames;
		habits->turns_in_frame = 0;
	}
	history->presents = presents;
}

static void learn(struct history *history, const struct intervals *stalls, int64_t until_ns)
{
	struct habits *habits = &history->habits;
	struct interval calm = { habits->learnt_until_ns, 0 };
	struct mix seen = { 0 };

	until_ns = MIN(until_ns, history->at_ns);
	if (until_ns <= calm.start_ns)
		return;
	for (size_t i = 0; i <= stalls->count && calm.start_ns < until_ns; i++) {
		calm.end_ns = i < stalls->count ? MIN(stalls->at[i].start_ns, until_ns) : until_ns;
		timeline_sum(&history->timeline, calm, NULL, &seen);
		if (i < stalls->count)
			calm.start_ns = MAX(calm.start_ns, stalls->at[i].end_ns);
	}
	habits->learnt_until_ns = until_ns;

	float seen_ns = mix_total(&seen, DOING_ANYTHING);

	if (seen_ns <= 0)
		return;
	habits->learnt_ns = MIN(habits->learnt_ns, MEMORY_NS) + seen_ns;
	mix_take(&habits->shares, DOING_ANYTHING, seen_ns / habits->learnt_ns);
	mix_add(&habits->shares, &seen, DOING_ANYTHING, 1 / habits->learnt_ns);
}

static float busy_share(const struct history *history)
{
	return mix_total(&history->habits.shares, DOING_WORK);
}

static bool makes_frames(const struct history *history, int64_t usual_frame_ns)
{
	const struct habits *habits = &history->habits;
	float turns_a_frame = habits->turns / MAX(habits->frames, 1);
	float running = mix_total(&habits->shares, DOING_CODE);

	if (history->ended || history->owner == OWNER_DRIVER || history->owner == OWNER_CULPRIT || !habits->learnt_ns)
		return false;
	if (turns_a_frame < 0.25f && running < 0.5f)
		return false;
	/* A worker that streams or compiles for a while wakes as often as any. */
	if (!habits->is_trusted && history->owner != OWNER_GAME_MAIN &&
	    mix_total(&habits->shares, DOING(CAUSE_PIPELINE) | DOING(CAUSE_FILE)) > MAX(running, 0.02f))
		return false;
	if (mix_total(&habits->shares, DOING_SLEEPS) < 0.5f)
		return true;
	if (history->usual_sleep_ns > 2 * (float)usual_frame_ns)
		return false;
	/* A thread that sleeps by the clock and does little is a limiter only if it keeps the frames' beat. */
	return running >= 0.05f || habits->is_trusted || history->owner == OWNER_GAME_MAIN ||
	       (turns_a_frame > 0.9f && turns_a_frame < 1.15f);
}

static void enlist(struct crew *crew, float *busy, int32_t tid, float share)
{
	size_t at = crew->count;

	if (at < CREW_MAX)
		crew->count++;
	else if (busy[--at] >= share)
		return;
	for (; at > 0 && busy[at - 1] < share; at--) {
		busy[at] = busy[at - 1];
		crew->tids[at] = crew->tids[at - 1];
	}
	busy[at] = share;
	crew->tids[at] = tid;
}

static void add_naps(struct crew *crew, const struct history *history, bool is_busiest, int64_t usual_frame_ns)
{
	const struct habits *habits = &history->habits;
	float share = mix_total(&habits->shares, DOING_SLEEPS);
	float naps_a_frame = share * (float)usual_frame_ns / MAX(history->usual_sleep_ns, 1);
	bool takes_part = habits->is_trusted || history->owner == OWNER_GAME_MAIN;

	crew->napping += share;
	/* Many short naps are polling. */
	if (is_busiest || (takes_part && naps_a_frame <= 4))
		crew->limiting = MAX(crew->limiting, share);
	if (naps_a_frame > 0.6f && naps_a_frame < 1.25f)
		crew->napping_in_step = MAX(crew->napping_in_step, share);
}

static void sum_up(const struct threads *threads, const struct frame *last, struct crew *crew)
{
	const struct history *busiest = NULL;
	float most = 0, gpu = 0;

	for (size_t i = 0; i < crew->count; i++) {
		const struct history *history = threads_find(threads, crew->tids[i]);
		const struct mix *shares = &history->habits.shares;

		if (history->tid == last->tid)
			continue;
		mix_add(&crew->other_work, shares, DOING_CPU_WORK, 1);
		gpu = MAX(gpu, shares->ns[CAUSE_GPU]);
		crew->displaying = MAX(crew->displaying, shares->ns[CAUSE_PRESENT]);
		if (mix_total(shares, DOING_CPU_WORK) > most) {
			most = mix_total(shares, DOING_CPU_WORK);
			busiest = history;
		}
	}
	/* A thread may spin while it waits for a GPU that never rests. */
	if (busiest && gpu < MIN(most, GPU_SATURATED_SHARE)) {
		mix_add(&crew->busiest, &busiest->habits.shares, DOING_CPU_WORK, 1);
		mix_add(&crew->other_work, &busiest->habits.shares, DOING_CPU_WORK, -1);
		crew->other_work.ns[CAUSE_GPU] = gpu;
	} else {
		crew->busiest.ns[CAUSE_GPU] = gpu;
	}
	for (size_t i = 0; i < crew->count; i++) {
		const struct history *history = threads_find(threads, crew->tids[i]);

		if (history->tid != last->tid)
			add_naps(crew, history, history == busiest, last->usual_ns);
	}
}

void habits_learn(struct threads *threads, const struct intervals *stalls, int64_t until_ns, const struct frame *last,
                  struct crew *crew)
{
	float busy[CREW_MAX];

	*crew = (struct crew){ 0 };
	for (size_t i = 0; i < threads->count; i++) {
		struct history *history = threads->all[i];
		struct habits *habits = &history->habits;
		bool presents = history->tid == last->tid;

		if (history->at_ns > habits->learnt_until_ns) {
			learn(history, stalls, until_ns);
			habits->is_frame_thread = presents || makes_frames(history, last->usual_ns);
		}
		if (history->ended)
			continue;
		if (history->owner == OWNER_DRIVER && last->is_software)
			crew->driver_running = MAX(crew->driver_running, busy_share(history));
		if (habits->is_frame_thread)
			enlist(crew, busy, history->tid,
			       presents                            ? 3
			       : history->owner == OWNER_GAME_MAIN ? 2
			                                           : busy_share(history));
		else if (history->owner == OWNER_GAME)
			mix_add(&crew->other_work, &habits->shares, DOING_CODE, 1);
	}
	sum_up(threads, last, crew);
}
