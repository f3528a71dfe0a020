/* A scripted game of two threads, whose samples and sightings reach the analysis late, as the profiler's do. */
#include <malloc.h>
#include <string.h>

#include "base/text.h"
#include "core/analysis.h"
#include "core/short_name.h"
#include "tests/unit/core/draw.h"

#define ORIGIN_NS (500 * NS_PER_S)
#define STEP_NS (NS_PER_MS / 2)
#define PERIOD_NS MS(2)
#define DELAY_NS MS(40)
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
	uint32_t turns;
	bool has_run;
};

static struct {
	struct analysis *analysis;
	int64_t now_ns, look_due_ns;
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
	struct late_stay stay;
	char worker_name[THREAD_NAME_BYTES];
} game;

static void hear_slow(__attribute__((unused)) void *context, const struct slow_frame *slow,
                      __attribute__((unused)) const struct anatomy *anatomy)
{
	game.slow = *slow;
	game.slow_count++;
}

static void hear_window(__attribute__((unused)) void *context, __attribute__((unused)) const struct window *window)
{
}

static void hear_news(__attribute__((unused)) void *context, const struct sample_news *news)
{
	assert_int_not_equal(news->kind, NEWS_LOST);
	if (news->kind == NEWS_SAMPLE && game.placed_count < COUNT_OF(game.placed))
		game.placed[game.placed_count++] = news->sample;
	game.placed_running += news->kind == NEWS_SAMPLE && news->sample.doing == CAUSE_CPU;
	if (news->kind == NEWS_FRAMES)
		*(news->frames.is_slow ? &game.slow_frames : &game.ordinary_frames) += news->frames.count;
	if (news->kind == NEWS_ZONE)
		game.zones[++game.zone_count] = news->zone;
	if (news->kind == NEWS_STAY)
		game.stay = news->stay;
	if (news->kind == NEWS_THREAD && news->thread.tid == WORKER)
		TEXT_COPY_PLAIN(game.worker_name, news->thread.name);
}

static void queue_sample(int32_t tid, int32_t holder)
{
	const struct thread *thread = &game.threads[tid];

	game.queue[game.queued++ % COUNT_OF(game.queue)] =
		(struct sample){ game.now_ns, tid, thread->stack, thread->doing, holder, PERIOD_NS, { 0 } };
	game.running_samples += thread->doing == CAUSE_CPU;
}

static void deliver_samples(int64_t until_ns)
{
	for (; game.taken < game.queued && game.queue[game.taken % COUNT_OF(game.queue)].at_ns < until_ns; game.taken++)
		analysis_add_sample(game.analysis, &game.queue[game.taken % COUNT_OF(game.queue)]);
	analysis_complete_samples(game.analysis, until_ns);
}

static void look_at(int32_t tid)
{
	struct thread *thread = &game.threads[tid];
	struct whereabouts where = { .activity = (int)thread->doing, .holder = thread->doing == CAUSE_LOCK ? WORKER : 0 };
	struct look look = {
		.tid = tid,
		.at_ns = game.now_ns,
		.cpu_ns = thread->cpu_ns,
		.delay_ns = thread->delay_ns,
		.turns = thread->turns,
		.kernel_activity = ACTIVITY_KERNEL,
		.whereabouts = thread->has_run ? &where : NULL,
		.name = tid == WORKER ? "worker" : "main",
	};

	analysis_add_look(game.analysis, &look, &(struct calls_since){ 0 });
	if (look.whereabouts && thread->doing != CAUSE_CPU)
		queue_sample(tid, where.holder);
	thread->has_run = thread->doing == CAUSE_CPU;
	thread->turns = 0;
}

static void step(void)
{
	game.now_ns += STEP_NS;
	for (int32_t tid = PRESENTER; tid <= WORKER; tid++)
		if (game.threads[tid].doing == CAUSE_CPU && !game.is_crowded &&
		    (game.threads[tid].cpu_ns += STEP_NS) % PERIOD_NS == 0)
			queue_sample(tid, 0);
	if (game.now_ns < game.look_due_ns)
		return;
	game.look_due_ns = game.now_ns + draw(MS(2), MS(5));
	look_at(PRESENTER);
	look_at(WORKER);
	if (!game.is_stalled)
		deliver_samples(game.now_ns - DELAY_NS);
	analysis_advance(game.analysis, game.now_ns, false);
}

static void set(int32_t tid, enum cause doing, enum node stack)
{
	game.threads[tid].turns += doing == CAUSE_CPU && game.threads[tid].doing != CAUSE_CPU;
	game.threads[tid].has_run |= doing == CAUSE_CPU;
	game.threads[tid].doing = doing;
	game.threads[tid].stack = stack;
}

/* On the presenting thread. */
static void spend(double ms, enum cause doing, enum node stack)
{
	set(PRESENTER, doing, stack);
	for (int64_t end_ns = game.now_ns + MS(ms); game.now_ns < end_ns;)
		step();
}

/* The presenting thread is ready, and has no processor. */
static void wait_for_a_turn(double ms)
{
	game.is_crowded = true;
	spend(ms, CAUSE_CPU, DRAW);
	game.is_crowded = false;
	game.threads[PRESENTER].turns++;
	game.threads[PRESENTER].delay_ns += MS(ms);
}

static void present(void)
{
	assert_true(analysis_add_present(game.analysis,
	                                 &(struct present){ .at_ns = game.now_ns, .window = 1, .tid = PRESENTER }, 0));
}

/* Frames of 20 ms, with a little work on the worker. */
static void play(int frames)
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

static void start_sampling(void)
{
	analysis_start_sampling(game.analysis, &(struct sample_listener){ NULL, hear_news }, &table, PERIOD_NS);
}

static void begin(void)
{
	analysis_destroy(game.analysis);
	memset(&game, 0, sizeof(game));
	game.analysis = analysis_create(&(struct analysis_listener){ .slow = hear_slow, .window = hear_window });
	game.now_ns = ORIGIN_NS;
	present();
	start_sampling();
	play(100);
}

static void stop_sampling(void)
{
	deliver_samples(game.now_ns + 1);
	analysis_advance(game.analysis, game.now_ns, true);
	analysis_stop_sampling(game.analysis, game.now_ns);
}

static void assert_pinned(enum cause cause, enum node stack, const char *function)
{
	size_t before = game.slow_count;

	play(20);
	assert_int_equal(game.slow_count, before + 1);
	assert_int_equal(game.slow.cause, cause);
	assert_int_equal(game.slow.stack, stack);
	assert_string_equal(game.slow.function, function);
}

TEST(a_hot_leaf_is_named_and_not_its_caller)
{
	begin();
	spend(60, CAUSE_CPU, SPLIT);
	spend(10, CAUSE_CPU, MERGE);
	assert_pinned(CAUSE_CPU, SPLIT, "split");
	assert_string_equal(game.slow.brief, "split");
	assert_non_null(strstr(game.slow.detail, "in split; "));
}

TEST(a_loop_over_helpers_is_named_at_its_busiest_call)
{
	begin();
	for (int turn = 0; turn < 10; turn++) {
		spend(2.5, CAUSE_CPU, SPLIT);
		spend(2.5, CAUSE_CPU, MERGE);
		spend(2.5, CAUSE_CPU, HASH);
	}
	assert_pinned(CAUSE_CPU, REBUILD, "rebuild");
}

TEST(usual_work_is_not_named_however_large)
{
	begin();
	analysis_set_slow_ns(game.analysis, MS(25));
	spend(10, CAUSE_CPU, MERGE);
	assert_pinned(CAUSE_CPU, MERGE, "merge");
}

TEST(on_a_crowded_machine_only_work_that_grew_is_named)
{
	begin();
	for (int turn = 0; turn < 14; turn++) {
		wait_for_a_turn(35);
		spend(5, CAUSE_CPU, SPLIT);
	}
	assert_pinned(CAUSE_PREEMPTED, SPLIT, "split");
	wait_for_a_turn(100);
	assert_pinned(CAUSE_PREEMPTED, 0, "");
}

TEST(time_in_the_c_library_or_the_driver_goes_to_its_caller)
{
	begin();
	spend(70, CAUSE_CPU, COPY);
	assert_pinned(CAUSE_CPU, HASH, "hash");
	spend(70, CAUSE_CPU, IN_COMPILER);
	assert_pinned(CAUSE_CPU, MERGE, "merge");
}

TEST(with_too_few_stacks_none_is_named)
{
	begin();
	spend(64, CAUSE_CPU, 0);
	spend(6, CAUSE_CPU, SPLIT);
	assert_pinned(CAUSE_CPU, 0, "");
}

TEST(a_long_name_is_shortened_for_the_hud_alone)
{
	begin();
	spend(70, CAUSE_CPU, TEMPLATE);
	assert_pinned(CAUSE_CPU, TEMPLATE, nodes[TEMPLATE].name);
	assert_string_equal(game.slow.brief, "Mesh::operator<<");
}

TEST(a_short_name_keeps_what_tells_the_function)
{
	static const char *const names[][2] = {
		{ "game.so+0x12ab", "game.so+0x12ab" },
		{ "[vdso]+0x12", "[vdso]+0x12" },
		{ "(anonymous namespace)::skin", "skin" },
		{ "a::World::update(a::Time)::{lambda(a::Job&)#1}::operator()", "World::update" },
		{ "a::NavigationMeshBuilder::rebuild_tiles", "rebuild_tiles" },
		{ "Mesh::name[abi:cxx11]", "Mesh::name" },
		{ "<a::Mesh as b::Skin>::skin", "skin" },
		{ "a::mesh::skin::<fn() -> b::C>::{{closure}}", "mesh::skin" },
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		char buffer[SLOW_BRIEF_BYTES];
		struct text text = TEXT_ON(buffer);

		short_name_add(&text, names[i][0]);
		assert_string_equal(buffer, names[i][1]);
	}
}

TEST(a_sleep_is_told_from_the_limiters)
{
	begin();
	spend(70, CAUSE_SLEEP, DOZE_SLEEP);
	assert_pinned(CAUSE_SLEEP, DOZE_SLEEP, "doze");
}

TEST(a_stall_on_an_awaited_thread_is_found_though_it_began_a_frame_early)
{
	begin();
	set(WORKER, CAUSE_CPU, STREAM);
	spend(20, CAUSE_CPU, DRAW);
	present();
	spend(70, CAUSE_HANDOFF, IDLE);
	assert_pinned(CAUSE_CPU, STREAM, "stream");
	assert_string_equal(game.slow.brief, "stream, on worker");
}

TEST(each_lock_wait_comes_once_with_its_length_and_holder)
{
	static const double lengths_ms[] = { 70, 45, 3000 };
	size_t found = 0;

	begin();
	for (size_t i = 0; i < COUNT_OF(lengths_ms); i++) {
		set(WORKER, CAUSE_CPU, STREAM);
		spend(1, CAUSE_CPU, PICK_UP);
		spend(lengths_ms[i], CAUSE_LOCK, LOCK_WAIT);
		assert_pinned(CAUSE_LOCK, LOCK_WAIT, "pick_up");
		assert_string_equal(game.slow.brief, "pick_up, held by worker");
		assert_non_null(strstr(game.slow.detail, "the holder was in stream"));
	}
	stop_sampling();
	for (const struct placed_sample *wait = game.placed; wait < game.placed + game.placed_count; wait++) {
		if (wait->doing != CAUSE_LOCK)
			continue;
		assert_within(wait->length_ns, MS(lengths_ms[found++ % COUNT_OF(lengths_ms)]), MS(1));
		assert_true(wait->in_slow_frame && wait->stack == LOCK_WAIT && wait->holder == WORKER);
		assert_int_equal(wait->holder_stack, STREAM);
	}
	assert_int_equal(found, COUNT_OF(lengths_ms));
}

TEST(a_holder_that_seldom_has_a_processor_is_still_placed)
{
	size_t found = 0;

	begin();
	set(WORKER, CAUSE_CPU, STREAM);
	spend(1, CAUSE_CPU, PICK_UP);
	for (int turn = 0; turn < 5; turn++) {
		game.is_crowded = true;
		spend(36, CAUSE_LOCK, LOCK_WAIT);
		game.is_crowded = false;
		spend(4, CAUSE_LOCK, LOCK_WAIT);
	}
	assert_pinned(CAUSE_LOCK, LOCK_WAIT, "pick_up");
	assert_non_null(strstr(game.slow.detail, "the holder was in stream"));
	stop_sampling();
	for (const struct placed_sample *wait = game.placed; wait < game.placed + game.placed_count; wait++)
		found += wait->doing == CAUSE_LOCK && wait->holder_stack == STREAM;
	assert_int_equal(found, 1);
}

TEST(every_sample_is_placed_in_its_frame)
{
	begin();
	spend(70, CAUSE_CPU, SPLIT);
	play(50);
	spend(30, CAUSE_CPU, MERGE);
	stop_sampling();
	assert_int_equal(game.placed_running, game.running_samples);
	assert_int_equal(game.slow_frames, 1);
	assert_int_equal(game.ordinary_frames, 149);
	assert_string_equal(game.worker_name, "worker");
	for (const struct placed_sample *sample = game.placed; sample < game.placed + game.placed_count; sample++) {
		if (sample->doing != CAUSE_CPU)
			continue;
		if (sample->t_ns < MS(2000))
			assert_int_equal(sample->frame, 2 + sample->t_ns / MS(20));
		if (sample->stack == SPLIT || sample->stack == MERGE)
			assert_int_equal(sample->frame, sample->stack == SPLIT ? game.slow.frame : 0);
		assert_int_equal(sample->in_slow_frame, sample->frame == game.slow.frame);
	}
}

TEST(a_long_load_is_handed_on_as_it_goes_in_bounded_memory)
{
	begin();
	spend(20000, CAUSE_CPU, MERGE);

	size_t used_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;

	spend(100000, CAUSE_CPU, SPLIT);
	assert_in_range(mallinfo2().uordblks + mallinfo2().hblkhd, 0, used_bytes + 100000);
	assert_in_range(game.running_samples - game.placed_running, 0, MS(650) / PERIOD_NS);
	spend(20000, CAUSE_CPU, HASH);
	assert_pinned(CAUSE_CPU, SPLIT, "split");
}

static void close_zone(const char *name, uint32_t depth, enum note_kind kind, double ms)
{
	struct note note = { kind, PRESENTER, game.now_ns, MS(ms), .zone.depth = depth };

	TEXT_COPY_PLAIN(note.text, name);
	assert_true(analysis_add_note(game.analysis, &note));
}

TEST(a_sample_has_its_threads_innermost_zone)
{
	size_t in_zones = 0;

	begin();
	spend(30.5, CAUSE_CPU, SPLIT);
	spend(40, CAUSE_CPU, MERGE);
	close_zone("update", 0, NOTE_ZONE_OPEN, 70.5);
	close_zone("physics", 1, NOTE_ZONE, 40);
	close_zone("update", 0, NOTE_ZONE, 70.5);
	assert_pinned(CAUSE_CPU, REBUILD, "rebuild");
	stop_sampling();
	assert_int_equal(game.zone_count, 2);
	assert_string_equal(game.zones[2].name, "physics");
	assert_int_equal(game.zones[2].parent, 1);
	assert_int_equal(game.stay.zone, 0);
	for (const struct placed_sample *sample = game.placed; sample < game.placed + game.placed_count; sample++) {
		if (sample->t_ns != MS(2000))
			assert_int_equal(sample->zone, sample->stack == SPLIT ? 1 : sample->stack == MERGE ? 2 : 0);
		in_zones += sample->zone != 0;
	}
	assert_in_range(in_zones, 35, 36);
}

TEST(a_zone_that_closes_after_its_samples_went_is_told_of)
{
	begin();
	spend(2000, CAUSE_CPU, SPLIT);
	close_zone("load", 0, NOTE_ZONE, 2000);
	assert_true(game.stay.tid == PRESENTER && game.stay.zone == 1);
	assert_int_equal(game.stay.start_t_ns, MS(2000));
	assert_int_equal(game.stay.end_t_ns, MS(4000));
}

TEST(a_slow_frame_waits_for_its_samples_but_not_for_ever)
{
	begin();
	game.is_stalled = true;
	spend(70, CAUSE_CPU, SPLIT);
	play(8);
	assert_true(analysis_awaits_samples(game.analysis));
	assert_int_equal(game.slow_count, 0);
	assert_pinned(CAUSE_CPU, 0, "");
}

TEST(sampling_can_stop_and_start_again)
{
	begin();
	stop_sampling();

	uint64_t placed = game.placed_running;

	spend(70, CAUSE_CPU, SPLIT);
	assert_pinned(CAUSE_CPU, 0, "");
	play(50);
	assert_int_equal(game.placed_running, placed);
	start_sampling();
	play(50);
	spend(70, CAUSE_CPU, SPLIT);
	assert_pinned(CAUSE_CPU, SPLIT, "split");
	stop_sampling();
	assert_int_equal(game.slow_frames, 1);
	assert_int_equal(game.ordinary_frames, 169);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hot_leaf_is_named_and_not_its_caller),
		cmocka_unit_test(a_loop_over_helpers_is_named_at_its_busiest_call),
		cmocka_unit_test(usual_work_is_not_named_however_large),
		cmocka_unit_test(on_a_crowded_machine_only_work_that_grew_is_named),
		cmocka_unit_test(time_in_the_c_library_or_the_driver_goes_to_its_caller),
		cmocka_unit_test(with_too_few_stacks_none_is_named),
		cmocka_unit_test(a_long_name_is_shortened_for_the_hud_alone),
		cmocka_unit_test(a_short_name_keeps_what_tells_the_function),
		cmocka_unit_test(a_sleep_is_told_from_the_limiters),
		cmocka_unit_test(a_stall_on_an_awaited_thread_is_found_though_it_began_a_frame_early),
		cmocka_unit_test(each_lock_wait_comes_once_with_its_length_and_holder),
		cmocka_unit_test(a_holder_that_seldom_has_a_processor_is_still_placed),
		cmocka_unit_test(every_sample_is_placed_in_its_frame),
		cmocka_unit_test(a_long_load_is_handed_on_as_it_goes_in_bounded_memory),
		cmocka_unit_test(a_sample_has_its_threads_innermost_zone),
		cmocka_unit_test(a_zone_that_closes_after_its_samples_went_is_told_of),
		cmocka_unit_test(a_slow_frame_waits_for_its_samples_but_not_for_ever),
		cmocka_unit_test(sampling_can_stop_and_start_again),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	analysis_destroy(game.analysis);
	return failures;
}
