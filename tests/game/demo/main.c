/* The demo game: ten seconds of landscape, with the stutters that real games have. */
#include <malloc.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/macros.h"
#include "tests/game/kit/kit.h"

#include "dusk_frag.h"

#define LENGTH_NS (10 * NS_PER_S)
#define FRAME_NS (NS_PER_S / 60)
#define SIMULATION_NS (2 * NS_PER_MS)

static void meet_new_materials(struct kit_gpu *gpu, int64_t ns)
{
	kit_compile_for(gpu, ns);
}

/* A real driver clears new memory. A software one only calls malloc, so malloc is told to fill what it hands out. */
static void stream_in_terrain(struct kit_gpu *gpu, int64_t ns)
{
	mallopt(M_PERTURB, 1);
	kit_allocate_for(gpu, ns);
	mallopt(M_PERTURB, 0);
}

static void collect_garbage(struct kit_gpu *gpu, int64_t ns)
{
	(void)gpu;
	kit_spin_for(ns);
}

static void bake_lighting(struct kit_gpu *gpu, int64_t ns)
{
	kit_compute_for(gpu, ns);
}

static const struct incident {
	void (*happen)(struct kit_gpu *gpu, int64_t ns);
	int at_ms, length_ms;
} script[] = {
	{ meet_new_materials, 1600, 140 }, { stream_in_terrain, 2900, 55 }, { meet_new_materials, 3800, 90 },
	{ collect_garbage, 5100, 45 },     { bake_lighting, 6200, 70 },     { meet_new_materials, 7300, 60 },
	{ stream_in_terrain, 8000, 40 },   { collect_garbage, 8900, 50 },
};

static void play(struct kit_gpu *gpu, struct kit_window *window)
{
	const int64_t start_ns = clock_now_ns();
	size_t next = 0;

	for (int64_t t_ns = 0; t_ns < LENGTH_NS && !kit_window_closed(window); t_ns = clock_now_ns() - start_ns) {
		kit_spin_for(SIMULATION_NS);
		if (next < COUNT_OF(script) && t_ns >= script[next].at_ms * NS_PER_MS) {
			script[next].happen(gpu, script[next].length_ms * NS_PER_MS);
			next++;
		}
		kit_draw(window, &(struct kit_frame){ .time_s = (float)ns_to_s(t_ns) });
		kit_present(&window, 1);
		kit_sleep_for(start_ns + t_ns + FRAME_NS - clock_now_ns());
	}
}

int main(void)
{
	static const struct kit_gpu_options gpu_options = { .name = "Dusk" };
	static const struct kit_window_options window_options = {
		.title = "Dusk: Culprit's demo",
		.width = 960,
		.height = 540,
		.scene = dusk_frag,
		.scene_bytes = sizeof(dusk_frag),
	};
	struct kit_gpu *gpu = kit_gpu_create(&gpu_options);
	struct kit_window *window = kit_window_create(gpu, &window_options);

	play(gpu, window);
	kit_window_destroy(window);
	kit_gpu_destroy(gpu);
	return EXIT_SUCCESS;
}
