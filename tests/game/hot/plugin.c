/* Built twice, with two names for its function, into libraries of one size and layout. */
#include "tests/game/hot/hot.h"

__attribute__((visibility("default"))) uint32_t PLUGIN_WORK(int64_t ns);

uint32_t PLUGIN_WORK(int64_t ns)
{
	int64_t end_ns = clock_thread_cpu_ns() + ns;
	uint32_t state = 1;

	do {
		for (int i = 0; i < STIRS_PER_LOOK; i++)
			STIR_16(state, 12);
	} while (clock_thread_cpu_ns() < end_ns);
	return state;
}
