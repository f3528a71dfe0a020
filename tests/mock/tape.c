#include "tests/mock/tape.h"

#include <stdlib.h>

#include "base/units.h"
#include "tests/mock/abilities.h"
#include "tests/mock/map.h"

#define THIS mock_tape

struct state {
	struct map tapes; /* Each tape lasts until its command buffer is begun again. */
	int64_t draw_ns, dispatch_ns;
};

struct tape {
	VkDevice device;
	struct step *steps;
	size_t count, room;
};

static void destroy_tape(void *object)
{
	struct tape *tape = object;

	for (size_t i = 0; i < tape->count; i++) {
		if (tape->steps[i].buffer.handle)
			mock_buffer_destroy(tape->device, &tape->steps[i].buffer);
	}
	free(tape->steps);
	free(tape);
}

static void start(VkDevice device, const VkDeviceCreateInfo *info)
{
	struct state *state = STATE(device);

	if (getenv("MOCK_TIMESTAMPS")) {
		state->draw_ns = (int64_t)(mock_number("MOCK_DRAW_US", 10) * NS_PER_US);
		state->dispatch_ns = (int64_t)(mock_number("MOCK_DISPATCH_US", 4000) * NS_PER_US);
	}
}

static void stop(VkDevice device)
{
	struct state *state = STATE(device);

	map_finish(&state->tapes, destroy_tape);
}

static struct tape *tape_of(VkCommandBuffer commands)
{
	struct state *state = STATE(commands);

	return map_find(&state->tapes, (uintptr_t)commands);
}

void tape_add(VkCommandBuffer commands, struct step step)
{
	struct tape *tape = tape_of(commands);

	if (tape->count == tape->room) {
		struct step *old = tape->steps;

		tape->room = 2 * tape->room + 1;
		tape->steps = mock_zeroed(tape->room, sizeof(step));
		for (size_t i = 0; i < tape->count; i++)
			tape->steps[i] = old[i];
		free(old);
	}
	tape->steps[tape->count++] = step;
}

void tape_play(VkCommandBuffer commands, struct playback *playback)
{
	const struct tape *tape = tape_of(commands);

	for (size_t i = 0; i < tape->count; i++)
		tape->steps[i].play(&tape->steps[i], playback);
}

static VkResult hook_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
	struct state *state = STATE(commands);
	const struct tape blank = { .device = mock_device_of(commands) };
	struct tape *old = map_exchange(&state->tapes, (uintptr_t)commands, mock_copy(&blank, 1, sizeof(blank)));

	if (old)
		destroy_tape(old);
	return BELOW(BeginCommandBuffer, commands, info);
}

static void play_draw(const struct step *step, struct playback *playback)
{
	const struct state *state = STATE(playback->device);

	playback->done.draws++;
	playback->now_ns += state->draw_ns;
}

static void play_dispatch(const struct step *step, struct playback *playback)
{
	const struct state *state = STATE(playback->device);

	playback->done.dispatches++;
	playback->now_ns += state->dispatch_ns;
}

static void play_secondary(const struct step *step, struct playback *playback)
{
	tape_play(step->object, playback);
}

static void hook_CmdDraw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances, uint32_t first_vertex,
                         uint32_t first_instance)
{
	tape_add(commands, (struct step){ .play = play_draw });
	BELOW(CmdDraw, commands, vertices, instances, first_vertex, first_instance);
}

static void hook_CmdDrawIndexed(VkCommandBuffer commands, uint32_t indices, uint32_t instances, uint32_t first_index,
                                int32_t vertex_offset, uint32_t first_instance)
{
	tape_add(commands, (struct step){ .play = play_draw });
	BELOW(CmdDrawIndexed, commands, indices, instances, first_index, vertex_offset, first_instance);
}

static void hook_CmdDrawIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, uint32_t count,
                                 uint32_t stride)
{
	tape_add(commands, (struct step){ .play = play_draw });
	BELOW(CmdDrawIndirect, commands, buffer, offset, count, stride);
}

static void hook_CmdDrawIndexedIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, uint32_t count,
                                        uint32_t stride)
{
	tape_add(commands, (struct step){ .play = play_draw });
	BELOW(CmdDrawIndexedIndirect, commands, buffer, offset, count, stride);
}

static void hook_CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
	tape_add(commands, (struct step){ .play = play_dispatch });
	BELOW(CmdDispatch, commands, x, y, z);
}

static void hook_CmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
	tape_add(commands, (struct step){ .play = play_dispatch });
	BELOW(CmdDispatchIndirect, commands, buffer, offset);
}

static void hook_CmdExecuteCommands(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer *secondaries)
{
	for (uint32_t i = 0; i < count; i++)
		tape_add(commands, (struct step){ .play = play_secondary, .object = secondaries[i] });
	BELOW(CmdExecuteCommands, commands, count, secondaries);
}

static const struct mock_hook hooks[] = {
	HOOK(BeginCommandBuffer),
	HOOK(CmdDraw),
	HOOK(CmdDrawIndexed),
	HOOK(CmdDrawIndirect),
	HOOK(CmdDrawIndexedIndirect),
	HOOK(CmdDispatch),
	HOOK(CmdDispatchIndirect),
	HOOK(CmdExecuteCommands),
	{ 0 },
};

const struct mock_ability mock_tape = {
	.variables = { PRETENDED_GPU },
	.hooks = hooks,
	.state_bytes = sizeof(struct state),
	.start = start,
	.stop = stop,
};
