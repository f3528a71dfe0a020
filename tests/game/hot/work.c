/* The code that uses the processor. Tests find a hot line by its text. */
#include <string.h>

#include "include/culprit.h"
#include "tests/game/hot/hot.h"

#define STIRS_PER_TENTH 100
#define SECRET_COPIES 32

_Thread_local volatile uint32_t sink;

NAMED static void step_physics(unsigned count)
{
	uint32_t state = sink;

	for (unsigned i = 0; i < count; i++)
		STIR_16(state, 1);
	sink = state;
}

NAMED static void animate_crowd(unsigned count)
{
	uint32_t state = sink;

	for (unsigned i = 0; i < count; i++)
		STIR_16(state, 2);
	sink = state;
}

NAMED static void cull_scene(unsigned count)
{
	uint32_t state = sink;

	for (unsigned i = 0; i < count; i++)
		STIR_16(state, 3);
	sink = state;
}

NAMED static void mix_audio(unsigned count)
{
	uint32_t state = sink;

	for (unsigned i = 0; i < count; i++)
		STIR_16(state, 4);
	sink = state;
}

NAMED static void update_world(unsigned tenth)
{
	culprit_zone_begin("update");
	culprit_zone_begin("physics");
	step_physics(4 * tenth);
	culprit_zone_end();
	animate_crowd(3 * tenth);
	culprit_zone_end();
}

NAMED void work_ordinarily(unsigned units)
{
	char secrets[SECRET_COPIES][sizeof(SECRET) - 1];
	unsigned tenth = units * STIRS_PER_TENTH;

	for (size_t i = 0; i < SECRET_COPIES; i++)
		memcpy(secrets[i], SECRET, sizeof(secrets[i]));
	update_world(tenth);
	cull_scene(2 * tenth);
	mix_audio(tenth);
	__asm__ volatile("" : : "r"(secrets) : "memory");
}

NAMED void burn(int64_t ns)
{
	int64_t end_ns = clock_thread_cpu_ns() + ns;
	uint32_t state = sink;

	do {
		for (int i = 0; i < STIRS_PER_LOOK; i++)
			STIR_16(state, 5);
	} while (clock_thread_cpu_ns() < end_ns);
	sink = state;
}

NAMED void rebuild_navmesh(int64_t ns)
{
	int64_t end_ns = clock_thread_cpu_ns() + ns;
	uint32_t navmesh = sink;

	do {
		for (int i = 0; i < STIRS_PER_LOOK; i++)
			STIR_16(navmesh, 6);
	} while (clock_thread_cpu_ns() < end_ns);
	sink = navmesh;
}

static inline __attribute__((always_inline)) uint32_t hash_block(uint32_t block)
{
	STIR_16(block, 7);
	return block;
}

NAMED void hash_assets(int64_t ns)
{
	int64_t end_ns = clock_thread_cpu_ns() + ns;
	uint32_t digest = sink;

	do {
		for (int i = 0; i < STIRS_PER_LOOK; i++)
			digest = hash_block(digest);
	} while (clock_thread_cpu_ns() < end_ns);
	sink = digest;
}

NAMED static uint32_t script_fetch(uint32_t state)
{
	STIR_16(state, 8);
	return state;
}

NAMED static uint32_t script_decode(uint32_t state)
{
	STIR_16(state, 9);
	return state;
}

NAMED static uint32_t script_execute(uint32_t state)
{
	STIR_16(state, 10);
	return state;
}

NAMED static uint32_t script_collect(uint32_t state)
{
	STIR_16(state, 11);
	return state;
}

NAMED void run_scripts(int64_t ns)
{
	int64_t end_ns = clock_thread_cpu_ns() + ns;
	uint32_t script = sink;

	do {
		for (int i = 0; i < STIRS_PER_LOOK / 4; i++) {
			script = script_fetch(script);
			script = script_decode(script);
			script = script_execute(script);
			script = script_collect(script);
		}
	} while (clock_thread_cpu_ns() < end_ns);
	sink = script;
}
