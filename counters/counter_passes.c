#include "counters/counter_passes.h"

#include "base/macros.h"

uint32_t counter_passes_split(const uint32_t *indices, uint32_t count, turn_fits fits, const void *context,
                              uint32_t *turns)
{
	uint32_t turn_count = 0;

	for (uint32_t next = 0; next < count; next++) {
		turns[next] = TURN_NEVER;
		for (uint32_t turn = 0; turn <= turn_count && turns[next] == TURN_NEVER; turn++) {
			uint32_t together[HARDWARE_COUNTERS_MAX], size = 0;

			for (uint32_t i = 0; i < next; i++)
				if (turns[i] == turn)
					together[size++] = indices[i];
			together[size++] = indices[next];
			if (fits(context, together, size))
				turns[next] = turn;
		}
		if (turns[next] != TURN_NEVER)
			turn_count = MAX(turn_count, turns[next] + 1);
	}
	return turn_count;
}
