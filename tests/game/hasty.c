/* Destroys its swapchain on one thread while another is presenting it, as Zink 22.3 does at exit. It must be run under
 * a frame limit of 2, which keeps that present inside the layer. */
#include <unistd.h>

#include "tests/game/kit/internal.h"

static void *destroy_soon(void *argument)
{
	struct kit_window *window = argument;

	kit_sleep_for(200 * NS_PER_MS);
	vkDestroySwapchainKHR(window->gpu->device, window->swapchain, NULL);
	return NULL;
}

int main(void)
{
	struct kit_gpu *gpu = kit_gpu_create(&(struct kit_gpu_options){ .name = "hasty", .api_minor = 1 });
	struct kit_window *window =
		kit_window_create(gpu, &(struct kit_window_options){ .title = "hasty", .width = 320, .height = 240 });
	pthread_t destroyer;

	for (int frame = 0; frame < 3; frame++) {
		kit_draw(window, &(struct kit_frame){ 0 });
		kit_window_wait(window, KIT_WAIT_QUEUE_IDLE);
		if (frame == 2 && pthread_create(&destroyer, NULL, destroy_soon, window) != 0)
			kit_exit(1, "cannot start a thread");
		kit_present(&window, 1);
	}
	pthread_join(destroyer, NULL);
	_exit(0);
}
