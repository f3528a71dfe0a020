#include "tests/unit/properties/game.h"

#include <string.h>

#include "tests/unit/properties/cases.h"

#define ORIGIN_NS (100 * NS_PER_S)
#define PRESENTER 1
#define THREADS_MAX 6
#define QUEUES 3
#define CALLS_MAX 512
#define BATCHES_MAX 2048
#define STEPS_MAX 10
#define NO_CALL CALL_KIND_COUNT

struct thread {
	struct thread_sample sample; /* Accumulates everything since the last sample. */
	struct wait_state where;
	struct kernel_counts counts;
	struct call calls[CALLS_MAX], call; /* The last is that of its present act. */
	size_t call_count;
	int64_t at_ns, act_ends_ns, polled_ns, born_ns, ends_ns;
	int activity;
};

struct batch {
	struct gpu_batch batch;
	struct gpu_step steps[STEPS_MAX];
	bool is_observed;
};

static struct {
	struct analysis *analysis;
	struct arrival arrival;
	struct truth *truths;
	int64_t act_ns, stall_odds;
	struct present present;
	uint64_t frame, last_frame;
	size_t thread_count, batch_count, frame_first_batch, first_unobserved_batch;
	int64_t queues_free_ns[QUEUES];
} game;

static struct thread threads[THREADS_MAX];
static struct batch batches[BATCHES_MAX];

static int64_t draw_length(int64_t usual_ns)
{
	return one_in(game.stall_odds) ? draw_scale(MS(10), MS(300)) : draw_scale(usual_ns / 8, 2 * usual_ns);
}

/* Labels and passes that may be left open, cross each other, or lack a time. */
static void draw_steps(struct batch *batch)
{
	static const char *const names[] = { "scene", "shadows", "blur", "" };
	int64_t at_ns = batch->batch.start_ns;

	batch->batch.steps = batch->steps;
	batch->batch.step_count = draw(0, STEPS_MAX);
	for (size_t i = 0; i < batch->batch.step_count; i++) {
		at_ns += draw(0, (batch->batch.end_ns - at_ns) / 2);
		batch->steps[i] = (struct gpu_step){ .kind = draw(0, STEP_PLAIN + 1) };
		batch->steps[i].name = names[draw(0, COUNT_OF(names))];
		batch->steps[i].at_ns = one_in(20) ? ABSENT : at_ns;
	}
}

/* The queues catch up, or results would come too late to count. */
static void submit(int64_t at_ns)
{
	int32_t queue = (int32_t)draw(0, QUEUES);
	int64_t start_ns = MAX(at_ns, game.queues_free_ns[queue]) + draw(0, game.act_ns);

	if (game.batch_count == BATCHES_MAX || start_ns - at_ns > 4 * game.act_ns)
		return;

	struct batch *batch = &batches[game.batch_count++];

	game.queues_free_ns[queue] = start_ns + (one_in(game.stall_odds) ? 12 : 2) * draw(1, game.act_ns);
	*batch =
		(struct batch){ .batch = { ++game.present.batches, start_ns, game.queues_free_ns[queue], queue, at_ns, true } };
	draw_steps(batch);
}

static bool is_gpu_busy(int64_t at_ns)
{
	for (size_t i = game.frame_first_batch; i < game.batch_count; i++)
		if (batches[i].batch.start_ns <= at_ns && at_ns < batches[i].batch.end_ns)
			return true;
	return false;
}

/* From each start or end of a batch to the next, the GPU is busy or idle throughout. */
static int64_t frame_gpu_ns(void)
{
	for (int64_t at_ns = 0, busy_ns = 0;;) {
		int64_t next_ns = INT64_MAX;

		for (size_t i = game.frame_first_batch; i < game.batch_count; i++) {
			int64_t edge_ns = batches[i].batch.start_ns > at_ns ? batches[i].batch.start_ns : batches[i].batch.end_ns;

			next_ns = edge_ns > at_ns ? MIN(next_ns, edge_ns) : next_ns;
		}
		if (next_ns == INT64_MAX)
			return busy_ns;
		busy_ns += is_gpu_busy(at_ns) ? next_ns - at_ns : 0;
		at_ns = next_ns;
	}
}

static void present(int64_t at_ns)
{
	game.truths[++game.frame] =
		(struct truth){ at_ns - game.present.at_ns, game.present.gpu_timing ? frame_gpu_ns() : ABSENT };
	game.frame_first_batch = game.batch_count;
	game.present.at_ns = at_ns;
	assert_true(feed_present(game.analysis, &game.present, 0));
}

static void begin_call(struct thread *thread)
{
	bool presents =
		thread->sample.tid == PRESENTER && thread->at_ns > ORIGIN_NS && game.frame < game.last_frame && one_in(2);
	enum call_kind kind = presents ? CALL_DISPLAY : one_in(3) ? CALL_SUBMIT : draw(0, CALL_PACING + 1);

	thread->call = (struct call){
		.start_ns = thread->at_ns,
		.cpu_start_ns = kind == CALL_UPKEEP || kind == CALL_MAP ? ABSENT : thread->sample.cpu_ns,
		.own_ns = (uint32_t)draw(0, 20 * NS_PER_US),
		.count = 1,
		.kind = kind,
		.presents = presents,
		.not_ready = kind == CALL_GPU_WAIT && one_in(2),
	};
	thread->activity = one_in(2) ? CAUSE_CPU : CAUSE_HANDOFF;
	if (presents)
		present(thread->at_ns);
	else if (kind == CALL_SUBMIT && thread->sample.tid == PRESENTER && game.present.gpu_timing)
		submit(thread->at_ns);
}

static void begin_act(struct thread *thread)
{
	static const int activities[] = { CAUSE_CPU,  CAUSE_CPU,   CAUSE_PREEMPTED, CAUSE_FILE,           CAUSE_PAGING,
		                              CAUSE_LOCK, CAUSE_SLEEP, CAUSE_HANDOFF,   ACTIVITY_OUTSIDE_WAIT };
	int64_t length_ns = draw_length(game.act_ns);

	thread->act_ends_ns = thread->at_ns + length_ns;
	thread->activity = activities[draw(0, COUNT_OF(activities))];
	thread->call.kind = NO_CALL;
	if (thread->sample.owner != OWNER_DRIVER && thread->sample.owner != OWNER_CULPRIT && one_in(2))
		begin_call(thread);
	thread->where = (struct wait_state){
		.activity = thread->activity == CAUSE_PREEMPTED ? CAUSE_CPU : thread->activity,
		.sleep_ns = thread->activity == CAUSE_SLEEP ? length_ns : 0,
		.holder = thread->activity == CAUSE_LOCK ? (int32_t)draw(0, THREADS_MAX + 1) : 0,
	};
	thread->sample.timeslices++;
	thread->sample.delay_ns += thread->activity == CAUSE_PREEMPTED ? length_ns : 0;
	thread->counts.reads += thread->activity == CAUSE_FILE;
	thread->counts.read_bytes += thread->activity == CAUSE_FILE ? draw_scale(1, 1 << 24) : 0;
	thread->counts.faults += thread->activity == CAUSE_PAGING ? draw_scale(1, 10000) : 0;
}

static void report_call(struct thread *thread)
{
	if (thread->call.kind == NO_CALL || thread->call_count == CALLS_MAX)
		return;
	thread->call.end_ns = thread->at_ns;
	thread->call.cpu_end_ns = thread->call.cpu_start_ns == ABSENT ? ABSENT : thread->sample.cpu_ns;
	thread->call.unfinished = thread->at_ns < thread->act_ends_ns;
	thread->calls[thread->call_count++] = thread->call;
}

static void run_until(struct thread *thread, int64_t now_ns)
{
	while (thread->at_ns < now_ns) {
		if (thread->at_ns == thread->act_ends_ns)
			begin_act(thread);

		int64_t until_ns = MIN(thread->act_ends_ns, now_ns);

		thread->sample.cpu_ns += thread->activity == CAUSE_CPU ? until_ns - thread->at_ns : 0;
		thread->at_ns = until_ns;
		report_call(thread);
	}
}

/* Returns true if the thread is sampled in this round. Now and then /proc gives nothing. */
static bool prepare_sample(struct thread *thread, int64_t now_ns)
{
	if (now_ns <= thread->born_ns || thread->polled_ns >= thread->ends_ns ||
	    (thread->sample.tid != PRESENTER && one_in(3)))
		return false;
	run_until(thread, now_ns);
	thread->sample.at_ns = now_ns;
	thread->sample.born_after_ns = thread->polled_ns || thread->born_ns == ORIGIN_NS ? 0 : thread->born_ns;
	thread->sample.kernel_share = one_in(3) ? (float)draw(0, 101) / 100 : 0;
	thread->sample.kernel_activity = one_in(2) ? ACTIVITY_KERNEL : one_in(2) ? CAUSE_FILE : CAUSE_PAGING;
	thread->sample.counts = one_in(2) ? &thread->counts : NULL;
	if (one_in(100))
		thread->where.activity = CAUSE_UNATTRIBUTED;
	return true;
}

static void observe_thread(struct thread *thread)
{
	struct thread_sample sample = thread->sample;

	if (sample.at_ns >= thread->ends_ns) {
		sample.cpu_ns = ABSENT;
		sample.wait_state = NULL;
	}
	feed_thread_sample(game.analysis, &sample, &(struct calls_since){ thread->calls, thread->call_count, NULL, NULL });
	if (sample.counts)
		thread->counts = (struct kernel_counts){ 0 };
	thread->polled_ns = sample.at_ns;
	thread->sample.delay_ns = thread->sample.timeslices = 0;
	thread->call_count = 0;
}

/* Returns false if the queue has no more batches that ended by then. */
static bool observe_next_batch(int32_t queue, int64_t by_ns)
{
	while (game.first_unobserved_batch < game.batch_count && batches[game.first_unobserved_batch].is_observed)
		game.first_unobserved_batch++;
	for (struct batch *batch = batches + game.first_unobserved_batch; batch < batches + game.batch_count; batch++) {
		if (!batch->is_observed && batch->batch.queue == queue && batch->batch.end_ns <= by_ns) {
			observe_batch(game.analysis, &batch->batch, NULL);
			return batch->is_observed = true;
		}
	}
	return false;
}

static void play_round(int64_t now_ns, int64_t round_ns, bool is_last)
{
	unsigned *seed = &game.arrival.order_seed;
	uint32_t waiting = (1u << QUEUES) - 1;
	int64_t gpu_by_ns = is_last ? INT64_MAX : now_ns - rand_r(seed) % (game.arrival.gpu_rounds_late + 1) * round_ns;

	for (size_t i = 0; i < game.thread_count; i++)
		waiting |= (uint32_t)prepare_sample(&threads[i], now_ns) << (QUEUES + i);
	while (waiting) {
		int source = rand_r(seed) % (QUEUES + THREADS_MAX);

		if (!(waiting >> source & 1) || (source < QUEUES && observe_next_batch(source, gpu_by_ns)))
			continue;
		if (source >= QUEUES)
			observe_thread(&threads[source - QUEUES]);
		waiting &= ~(1u << source);
	}
	feed_advance(game.analysis, now_ns, is_last);
}

static void begin_thread(struct thread *thread, int32_t tid)
{
	static const char *const names[THREADS_MAX] = { "present", "two", "three", "four", "five", "six" };
	bool self_spans = tid == PRESENTER || one_in(2);

	memset(thread, 0, sizeof(*thread));
	thread->sample = (struct thread_sample){ .tid = tid, .wait_state = &thread->where, .name = names[tid - 1] };
	thread->sample.owner = tid == PRESENTER || one_in(2) ? OWNER_GAME : draw(0, OWNER_CULPRIT + 1);
	thread->born_ns = thread->at_ns = thread->act_ends_ns = ORIGIN_NS + (self_spans ? 0 : draw_scale(1, NS_PER_S));
	thread->ends_ns = self_spans ? INT64_MAX : thread->born_ns + draw_scale(MS(1), MS(2000));
}

static void begin_game(void)
{
	game.act_ns = draw_scale(MS(0.2), MS(3));
	game.stall_odds = draw_scale(40, 400);
	game.last_frame = draw(2, GAME_FRAMES_MAX + 1);
	game.thread_count = draw(1, THREADS_MAX + 1);
	for (size_t i = 0; i < game.thread_count; i++)
		begin_thread(&threads[i], (int32_t)i + 1);
	game.present = (struct present){ .at_ns = ORIGIN_NS, .window = 1, .tid = PRESENTER, .gpu_timing = !one_in(4) };
	game.present.batches = UINT32_MAX - (uint32_t)draw(0, 100);
	game.frame = 1;
	OBSERVE(game.analysis, INSPECTION, .inspection = { true, false });
	OBSERVE(game.analysis, SLOW_THRESHOLD, .slow_threshold_ns = one_in(5) ? draw_scale(MS(1), MS(50)) : 0);
	feed_present(game.analysis, &game.present, 0);
}

uint64_t game_play(uint64_t seed, struct arrival arrival, struct analysis *analysis,
                   struct truth truths[GAME_FRAMES_MAX + 1])
{
	memset(&game, 0, sizeof(game));
	game.analysis = analysis;
	game.arrival = arrival;
	game.truths = truths;
	draw_from(seed);
	begin_game();

	int64_t round_ns = draw(MS(2), MS(10)), now_ns = ORIGIN_NS;

	while (game.frame < game.last_frame) {
		int64_t before_ns = now_ns;

		now_ns += draw(round_ns / 2, round_ns);
		if (one_in(2000)) {
			now_ns += draw(MS(10), MS(60));
			OBSERVE(analysis, STOP, .stop = { before_ns, now_ns });
		}
		play_round(now_ns, round_ns, false);
	}
	play_round(now_ns + round_ns, round_ns, true);
	return game.frame;
}
