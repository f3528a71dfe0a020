/* A scripted game of two threads with call stacks, played to the analysis. */
#pragma once

#include <malloc.h>
#include <string.h>

#include "base/text.h"
#include "core/profile/short_name.h"
#include "tests/unit/core/draw.h"
#include "tests/unit/feed.h"

#define ORIGIN_NS (500 * NS_PER_S)
#define STEP_NS (NS_PER_MS / 2)
#define PERIOD_NS MS(2)
#define DELAY_NS MS(40)
#define POLL_GAP_MAX_NS MS(5)
#define PRESENTER 1
#define WORKER 2

enum node {
	MAIN = 1,
	DRAW,
	REBUILD,
	REBUILD_ELSEWHERE,
	SPLIT,
	MERGE,
	HASH,
	COPY,
	PICK_UP,
	STD_LOCK,
	LOCK_WAIT,
	LIMIT,
	LIMIT_SLEEP,
	DOZE,
	DOZE_SLEEP,
	WORK,
	IDLE,
	STREAM,
	TEMPLATE,
	IN_DRIVER,
	IN_COMPILER,
	NODE_COUNT,
};

static struct code_module modules[] = { { 0 },
	                                    { .path = "/games/game" },
	                                    { .path = "/usr/lib/libc.so.6" },
	                                    { .path = "/usr/lib/libvulkan_x.so" },
	                                    { .path = "/usr/lib/libLLVM.so" } };
static struct stack_node nodes[NODE_COUNT] = {
	[MAIN] = { 0, 1, 0x110, 0x100, "main" },
	[DRAW] = { MAIN, 1, 0x210, 0x200, "draw" },
	[REBUILD] = { MAIN, 1, 0x310, 0x300, "rebuild" },
	[REBUILD_ELSEWHERE] = { MAIN, 1, 0x320, 0x300, "rebuild" },
	[SPLIT] = { REBUILD, 1, 0x410, 0x400, "split" },
	[MERGE] = { REBUILD, 1, 0x510, 0x500, "merge" },
	[HASH] = { REBUILD_ELSEWHERE, 1, 0x610, 0x600, "hash" },
	[COPY] = { HASH, 2, 0x110, 0x100, "memcpy" },
	[PICK_UP] = { MAIN, 1, 0x710, 0x700, "pick_up" },
	[STD_LOCK] = { PICK_UP, 1, 0x810, 0x800, "std::mutex::lock" },
	[LOCK_WAIT] = { STD_LOCK, 2, 0x210, 0x200, "__lll_lock_wait" },
	[LIMIT] = { MAIN, 1, 0x910, 0x900, "limit" },
	[LIMIT_SLEEP] = { LIMIT, 2, 0x310, 0x300, "nanosleep" },
	[DOZE] = { MAIN, 1, 0xA10, 0xA00, "doze" },
	[DOZE_SLEEP] = { DOZE, 2, 0x310, 0x300, "nanosleep" },
	[WORK] = { 0, 1, 0xB10, 0xB00, "work" },
	[IDLE] = { WORK, 2, 0x410, 0x400, "pthread_cond_wait" },
	[STREAM] = { WORK, 1, 0xC10, 0xC00, "stream" },
	[TEMPLATE] = { MAIN, 1, 0xD10, 0xD00, "engine::anim::Mesh<std::pair<int, std::vector<float> > >::operator<<" },
	[IN_DRIVER] = { MERGE, 3, 0x110, 0x100, "x_compile" },
	[IN_COMPILER] = { IN_DRIVER, 4, 0x110, 0x100, "llvm::run" },
};
static struct stack_table table = { nodes, modules, NODE_COUNT - 1, COUNT_OF(modules) - 1 };

struct thread {
	enum cause doing;
	uint32_t stack;
	int64_t cpu_ns, delay_ns;
	uint32_t timeslices;
	bool has_run;
};

static struct {
	struct analysis *analysis;
	int64_t now_ns, poll_due_ns;
	struct thread threads[WORKER + 1];
	bool is_stalled; /* The profiler's thread. */
	bool is_crowded;
	struct sample queue[1024];
	size_t queued, taken;
	uint64_t running_samples;

	struct slow_frame slow;
	size_t slow_count;
	struct placed_sample placed[8192];
	size_t placed_count;
	uint64_t placed_running, slow_frames, ordinary_frames;
	struct sampled_zone zones[4];
	size_t zone_count;
	struct late_self_span self_span;
	char worker_name[THREAD_NAME_BYTES];
} game;

static inline void on_slow(__attribute__((unused)) void *context, const struct slow_frame *slow,
                           __attribute__((unused)) const struct frame_breakdown *breakdown)
{
	game.slow = *slow;
	game.slow_count++;
}

static inline void on_window(__attribute__((unused)) void *context, __attribute__((unused)) const struct window *window)
{
}

static inline void on_event(__attribute__((unused)) void *context, const struct sample_event *event)
{
	assert_int_not_equal(event->kind, SAMPLE_EVENT_LOST);
	if (event->kind == SAMPLE_EVENT_SAMPLE && game.placed_count < COUNT_OF(game.placed))
		game.placed[game.placed_count++] = event->sample;
	game.placed_running += event->kind == SAMPLE_EVENT_SAMPLE && event->sample.doing == CAUSE_CPU;
	if (event->kind == SAMPLE_EVENT_FRAMES)
		*(event->frames.is_slow ? &game.slow_frames : &game.ordinary_frames) += event->frames.count;
	if (event->kind == SAMPLE_EVENT_ZONE)
		game.zones[++game.zone_count] = event->zone;
	if (event->kind == SAMPLE_EVENT_SELF_SPAN)
		game.self_span = event->self_span;
	if (event->kind == SAMPLE_EVENT_THREAD && event->thread.tid == WORKER)
		TEXT_COPY_PLAIN(game.worker_name, event->thread.name);
}

static inline void queue_sample(int32_t tid, int32_t holder)
{
	const struct thread *thread = &game.threads[tid];

	game.queue[game.queued++ % COUNT_OF(game.queue)] =
		(struct sample){ game.now_ns, tid, thread->stack, thread->doing, holder, PERIOD_NS, { 0 } };
	game.running_samples += thread->doing == CAUSE_CPU;
}

static inline void deliver_samples(int64_t until_ns)
{
	for (; game.taken < game.queued && game.queue[game.taken % COUNT_OF(game.queue)].at_ns < until_ns; game.taken++)
		observe_sample(game.analysis, &game.queue[game.taken % COUNT_OF(game.queue)], &table);
	OBSERVE(game.analysis, SAMPLES_COMPLETE, .samples_complete.until_ns = until_ns);
}

static inline void poll_at(int32_t tid)
{
	struct thread *thread = &game.threads[tid];
	struct wait_state where = { .activity = (int)thread->doing, .holder = thread->doing == CAUSE_LOCK ? WORKER : 0 };
	struct thread_sample sample = {
		.tid = tid,
		.at_ns = game.now_ns,
		.cpu_ns = thread->cpu_ns,
		.delay_ns = thread->delay_ns,
		.timeslices = thread->timeslices,
		.kernel_activity = ACTIVITY_KERNEL,
		.wait_state = thread->has_run ? &where : NULL,
		.name = tid == WORKER ? "worker" : "main",
	};

	feed_thread_sample(game.analysis, &sample, &(struct calls_since){ 0 });
	if (sample.wait_state && thread->doing != CAUSE_CPU)
		queue_sample(tid, where.holder);
	thread->has_run = thread->doing == CAUSE_CPU;
	thread->timeslices = 0;
}

static inline void step(void)
{
	game.now_ns += STEP_NS;
	for (int32_t tid = PRESENTER; tid <= WORKER; tid++)
		if (game.threads[tid].doing == CAUSE_CPU && !game.is_crowded &&
		    (game.threads[tid].cpu_ns += STEP_NS) % PERIOD_NS == 0)
			queue_sample(tid, 0);
	if (game.now_ns < game.poll_due_ns)
		return;
	game.poll_due_ns = game.now_ns + draw(MS(2), POLL_GAP_MAX_NS);
	poll_at(PRESENTER);
	poll_at(WORKER);
	if (!game.is_stalled)
		deliver_samples(game.now_ns - DELAY_NS);
	feed_advance(game.analysis, game.now_ns, false);
}

static inline void set(int32_t tid, enum cause doing, enum node stack)
{
	game.threads[tid].timeslices += doing == CAUSE_CPU && game.threads[tid].doing != CAUSE_CPU;
	game.threads[tid].has_run |= doing == CAUSE_CPU;
	game.threads[tid].doing = doing;
	game.threads[tid].stack = stack;
}

/* On the presenting thread. */
static inline void spend(double ms, enum cause doing, enum node stack)
{
	set(PRESENTER, doing, stack);
	for (int64_t end_ns = game.now_ns + MS(ms); game.now_ns < end_ns;)
		step();
}

/* The presenting thread is ready, and has no processor. */
static inline void wait_for_a_turn(double ms)
{
	game.is_crowded = true;
	spend(ms, CAUSE_CPU, DRAW);
	game.is_crowded = false;
	game.threads[PRESENTER].timeslices++;
	game.threads[PRESENTER].delay_ns += MS(ms);
}

static inline void present(void)
{
	assert_true(
		feed_present(game.analysis, &(struct present){ .at_ns = game.now_ns, .window = 1, .tid = PRESENTER }, 0));
}

/* Frames of 20 ms, with a little work on the worker. */
static inline void play(int frames)
{
	while (frames-- > 0) {
		set(WORKER, CAUSE_CPU, WORK);
		spend(3, CAUSE_CPU, DRAW);
		set(WORKER, CAUSE_HANDOFF, IDLE);
		spend(10, CAUSE_CPU, DRAW);
		spend(6.5, CAUSE_SLEEP, LIMIT_SLEEP);
		spend(0.5, CAUSE_CPU, DRAW);
		present();
	}
}

static inline void start_sampling(void)
{
	OBSERVE(game.analysis, SAMPLING, .sampling.sampling.period_ns = PERIOD_NS);
}

static inline void begin(void)
{
	analysis_destroy(game.analysis);
	memset(&game, 0, sizeof(game));
	game.analysis =
		analysis_create(&(struct analysis_listener){ .slow = on_slow, .window = on_window, .sample = on_event });
	game.now_ns = ORIGIN_NS;
	present();
	start_sampling();
	play(100);
}

static inline void stop_sampling(void)
{
	deliver_samples(game.now_ns + 1);
	feed_advance(game.analysis, game.now_ns, true);
	OBSERVE(game.analysis, SAMPLING, .sampling.at_ns = game.now_ns);
}

static inline void assert_pinned(enum cause cause, enum node stack, const char *function)
{
	size_t before = game.slow_count;

	play(20);
	assert_int_equal(game.slow_count, before + 1);
	assert_int_equal(game.slow.cause, cause);
	assert_int_equal(game.slow.stack, stack);
	assert_string_equal(game.slow.function, function);
}
