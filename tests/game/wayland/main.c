/* A game with Wayland windows. It plays one scene for each argument, until SIGUSR1, and ends after the last or on
 * SIGTERM. It logs presents to presents.jsonl, keys to keys.txt and the scenes' numbers to scenes.txt.
 *
 * A scene is words:
 *   same       the last scene's window, with a new Vulkan surface; otherwise a new connection is made
 *   framed     draws on a subsurface
 *   side       a second, smaller window that presents at half the rate
 *   careless   disconnects with a Vulkan surface still there, and destroys that only at exit. It never had a
 *              swapchain, so Mesa has no need of the display by then */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "tests/game/kit/internal.h"
#include "tests/game/wayland/desktop.h"

#define WIDTH 640
#define HEIGHT 480
#define SIDE_SIZE 200
#define BACKGROUND 0x336699

static volatile sig_atomic_t wanted_scene = 1, ending;

static void on_signal(int number)
{
	if (number == SIGUSR1)
		wanted_scene++;
	else
		ending = true;
}

static FILE *open_log(const char *path)
{
	FILE *log = fopen(path, "we");

	if (!log)
		err(EXIT_FAILURE, "%s", path);
	setvbuf(log, NULL, _IOLBF, 0);
	return log;
}

static struct kit_window *draw_in(struct kit_gpu *gpu, const struct desktop *desktop, struct wl_surface *surface,
                                  uint32_t width, uint32_t height)
{
	const struct kit_window_options options = {
		.width = width,
		.height = height,
		.background = BACKGROUND,
		.wayland_display = desktop->display,
		.wayland_surface = surface,
	};

	return kit_window_create(gpu, &options);
}

static void show_frame(struct kit_window *window)
{
	kit_draw(window, &(struct kit_frame){ 0 });
	kit_present(&window, 1);
}

int main(int argc, char **argv)
{
	FILE *presents = open_log("presents.jsonl"), *keys = open_log("keys.txt"), *scenes = open_log("scenes.txt");
	struct kit_gpu *gpu =
		kit_gpu_create(&(struct kit_gpu_options){ .name = "Test game", .api_minor = 1, .wayland = true });
	struct desktop desktop = { 0 };
	struct wl_surface *surface = NULL;
	VkSurfaceKHR *left_over = kit_zeroed(argc * sizeof(VkSurfaceKHR));
	unsigned frame = 0;

	signal(SIGUSR1, on_signal);
	signal(SIGTERM, on_signal);
	for (int number = 1; number < argc && !ending; number++) {
		const char *scene = argv[number];
		struct kit_window *side = NULL;

		if (!strstr(scene, "same")) {
			desktop_connect(&desktop, keys);
			surface = strstr(scene, "framed") ? desktop_open_framed_window(&desktop, "Test game", WIDTH, HEIGHT)
			                                  : desktop_open_window(&desktop, "Test game");
		}
		if (strstr(scene, "side"))
			side = draw_in(gpu, &desktop, desktop_open_window(&desktop, "Side"), SIDE_SIZE, SIDE_SIZE);

		struct kit_window *window = draw_in(gpu, &desktop, surface, WIDTH, HEIGHT);

		fprintf(scenes, "%d\n", number);
		while (!ending && wanted_scene == number) {
			desktop_serve(&desktop);
			show_frame(window);
			if (side && frame % 2 == 0)
				show_frame(side);
			fprintf(presents, "{\"frame\":%u}\n", ++frame);
		}

		if (strstr(scene, "careless"))
			left_over[number] = kit_wayland_surface_create(gpu, desktop.display, surface);
		kit_window_destroy(window);
		if (side)
			kit_window_destroy(side);
		if (ending || number + 1 == argc || !strstr(argv[number + 1], "same"))
			desktop_disconnect(&desktop);
	}
	for (int number = 1; number < argc; number++)
		vkDestroySurfaceKHR(gpu->instance, left_over[number], NULL);
	free(left_over);
	kit_gpu_destroy(gpu);
	return EXIT_SUCCESS;
}
