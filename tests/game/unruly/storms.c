/* Ordinary things, done far too often. */
#include <fcntl.h>
#include <unistd.h>

#include "include/culprit.h"
#include "tests/game/unruly/unruly.h"

#define SIDE_THREADS 4
#define BROOD_MAX 40
#define STALL_NS (600 * NS_PER_MS)

/* The HUD takes a few frames to reach a new swapchain, so some rebuilds come before that and some after. */
static void present_a_few(void)
{
	present(1 + draw_below(8));
}

void act_rebuilds(void)
{
	for (unsigned done = 1; done <= stage.count; done++) {
		bool is_gauged = done % MAX(stage.count / 4, 1) == 0 || done == stage.count;
		uint32_t less = is_gauged ? 0 : draw_below(100);

		kit_window_resize(stage.window, WIDTH - less, HEIGHT - less);
		present_a_few();
		gauge_at(done);
	}
}

static void *restore_soon(__attribute__((unused)) void *nothing)
{
	kit_sleep_for(draw_below(60) * NS_PER_MS);
	unlinkat(stage.home, "minimised", 0);
	return NULL;
}

/* Minimises the window, either between a frame's drawing and its present, or between frames. */
static void minimise(void)
{
	bool has_drawn = draw_below(2);

	if (has_drawn)
		kit_draw(stage.window, &(struct kit_frame){ 0 });
	give_cue("minimised", 0);

	pthread_t restorer = start_thread(restore_soon, NULL);

	if (has_drawn)
		kit_present(&stage.window, 1);
	present(1);
	pthread_join(restorer, NULL);
}

void act_sizes(void)
{
	const uint32_t sides[] = { 1, 2, 3, 7, 8, 9, 17, 33, 64, 150, HEIGHT };

	for (unsigned done = 0; done < stage.count; done++) {
		if (has_word("minimises") && done % 3 == 0)
			minimise();
		kit_window_resize(stage.window, sides[done % COUNT_OF(sides)], sides[draw_below(COUNT_OF(sides))]);
		present(8);
	}
	kit_window_resize(stage.window, WIDTH, HEIGHT);
}

void act_rounds(void)
{
	for (unsigned done = 1; done <= stage.count; done++) {
		stage_close();
		stage_open();
		present(1 + draw_below(12));
		gauge_at(done);
	}
}

static void *play_beside(void *place)
{
	unsigned index = *(const unsigned *)place;
	struct kit_gpu *gpu = has_word("devices") ? gpu_create(index % 2 ? stage.gpu : NULL) : stage.gpu;
	struct kit_window *window = side_window_create(gpu, index);

	for (unsigned frame = 0; frame < stage.count; frame++) {
		unsigned lot = draw_below(60);

		if (lot == 0) {
			kit_window_destroy(window);
			window = side_window_create(gpu, index);
		} else if (lot < 4) {
			/* Now and then this window is the largest, and so takes the HUD. */
			kit_window_resize(window, lot == 1 ? 2 * WIDTH : 100 + draw_below(100), lot == 1 ? HEIGHT : 150);
		}
		kit_draw(window, &(struct kit_frame){ 0 });
		kit_present(&window, 1);
		kit_sleep_for(draw_below(8) * NS_PER_MS);
	}
	kit_window_destroy(window);
	if (gpu != stage.gpu)
		kit_gpu_destroy(gpu);
	return NULL;
}

static void *play_all_beside(__attribute__((unused)) void *nothing)
{
	pthread_t threads[SIDE_THREADS];
	unsigned places[SIDE_THREADS];

	for (unsigned i = 0; i < SIDE_THREADS; i++) {
		places[i] = i;
		threads[i] = start_thread(play_beside, &places[i]);
	}
	for (unsigned i = 0; i < SIDE_THREADS; i++)
		pthread_join(threads[i], NULL);
	return NULL;
}

void act_windows(void)
{
	present_beside(play_all_beside, NULL);
}

static void *live_briefly(__attribute__((unused)) void *nothing)
{
	unsigned lot = draw_below(32);

	if (lot % 2 == 0)
		kit_buffer_destroy(stage.gpu, kit_buffer_create(stage.gpu, 256));
	if (lot == 1)
		kit_compute_for(stage.gpu, 1);
	if (lot % 8 == 2)
		kit_sleep_for(draw_below(12) * NS_PER_MS);
	if (lot == 3)
		kit_spin_for(NS_PER_MS);
	/* This zone is never closed. */
	if (lot % 8 == 5)
		culprit_zone_begin("brief");
	return NULL;
}

static void *breed(__attribute__((unused)) void *nothing)
{
	for (unsigned left = stage.count / 4, count; left > 0; left -= count) {
		pthread_t brood[BROOD_MAX];

		count = 1 + draw_below(MIN(left, BROOD_MAX));
		for (unsigned i = 0; i < count; i++)
			brood[i] = start_thread(live_briefly, NULL);
		for (unsigned i = 0; i < count; i++)
			pthread_join(brood[i], NULL);
	}
	return NULL;
}

static void *stall(__attribute__((unused)) void *nothing)
{
	pthread_setname_np(pthread_self(), "latecomer");
	kit_compile_for(stage.gpu, STALL_NS);
	return NULL;
}

void act_threads(void)
{
	for (unsigned quarter = 1; quarter <= 4; quarter++) {
		present_beside(breed, NULL);
		present(60);
		gauge_at(quarter * (stage.count / 4));
	}
	present(60);
	pthread_join(start_thread(stall, NULL), NULL);
	present(1);
	give_cue("stall", stage.presents);
}

void act_soak(void)
{
	stage.pace_ns = 0;
	kit_window_resize(stage.window, WIDTH / 8, HEIGHT / 8);
	for (unsigned done = 1; done <= stage.count; done++) {
		present(1);
		gauge_at(done);
	}
	stage.pace_ns = PACE_NS;
}
