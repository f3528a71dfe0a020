/* Frames of as many submits as its argument says, for callgrind to count what a layer adds to each. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/costs/counting.h"
#include "tests/game/kit/internal.h"

/* Long enough for an overlay to make all the queries that it needs. */
#define WARM_FRAMES 120
#define COUNTED_FRAMES 24

/* The number of submits includes the one that draws the frame. */
static void play(struct kit_window *window, VkCommandBuffer commands, long submits, int frames)
{
	VkSubmitInfo batch = { .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		                   .commandBufferCount = 1,
		                   .pCommandBuffers = &commands };

	for (int frame = 0; frame < frames; frame++) {
		for (long i = 1; i < submits; i++)
			CHECK(vkQueueSubmit(window->gpu->queue, 1, &batch, VK_NULL_HANDLE));
		kit_draw(window, &(struct kit_frame){ 0 });
		kit_present(&window, 1);
	}
}

/* callgrind counts only the instructions inside this function. */
static __attribute__((noinline)) void play_counted(struct kit_window *window, VkCommandBuffer commands, long submits)
{
	play(window, commands, submits, COUNTED_FRAMES);
	printf("figure frames %d\n", COUNTED_FRAMES);
}

int main(int argc, char **argv)
{
	static const VkCommandBufferBeginInfo reusable = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
		.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
	};
	long submits = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	VkCommandBuffer commands;

	if (submits <= 0)
		kit_exit(2, "usage: submits COUNT");

	struct kit_gpu *gpu = kit_gpu_create(&(struct kit_gpu_options){ .name = "submits", .api_minor = 1 });
	struct kit_window *window =
		kit_window_create(gpu, &(struct kit_window_options){ .title = "submits", .width = 96, .height = 64 });
	VkCommandPool pool = kit_pool_create(gpu, &commands, 1);

	CHECK(vkBeginCommandBuffer(commands, &reusable));
	CHECK(vkEndCommandBuffer(commands));
	play(window, commands, submits, WARM_FRAMES);
	CALLGRIND_START_INSTRUMENTATION;
	play_counted(window, commands, submits);
	kit_window_destroy(window);
	vkDestroyCommandPool(gpu->device, pool, NULL);
	kit_gpu_destroy(gpu);
	return 0;
}
