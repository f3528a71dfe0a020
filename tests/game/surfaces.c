/* A game with any kind of swapchain. Each argument is a scene, and SIGUSR1 moves on to the next.
 *
 * A scene is one or more windows, joined by `+`, that share each present. A window is a list of words, joined by `,`:
 * a name from `kinds` or `transforms`, WIDTHxHEIGHT as the player sees it, R:G:B to be stored in every pixel, `storage`
 * for that usage, and `compute` to present from such a queue. The scene `switch` keeps the swapchains and changes the
 * queue. The file `scene` gets the number of each scene, from 1, once it has been presented. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/game/kit/internal.h"

#define PACE_NS 15000000

static const struct kind {
	const char *name;
	VkFormat format;
	VkColorSpaceKHR space;
} kinds[] = {
	{ "bgra", VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ "srgb", VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ "rgba", VK_FORMAT_R8G8B8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ "565", VK_FORMAT_R5G6B5_UNORM_PACK16, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ "10-bit", VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ "pass-through", VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_PASS_THROUGH_EXT },
	{ "10-bit-pass-through", VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_PASS_THROUGH_EXT },
	{ "half", VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR },
	{ "p3", VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT },
	{ "pq", VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT },
	{ "hlg", VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_HLG_EXT },
	{ "scrgb", VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT },
	{ "extended", VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_NONLINEAR_EXT },
	{ "linear-709", VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_BT709_LINEAR_EXT },
	{ "linear-2020", VK_FORMAT_R16G16B16A16_UNORM, VK_COLOR_SPACE_BT2020_LINEAR_EXT },
};

/* Listed in the order of their Vulkan bits. Those at odd indices swap width and height. */
static const char *const transforms[] = { "upright", "90",        "180",        "270",
	                                      "mirror",  "mirror-90", "mirror-180", "mirror-270" };

struct scene {
	struct kit_window *windows[KIT_PRESENT_WINDOWS_MAX];
	struct kit_surface_options surfaces[KIT_PRESENT_WINDOWS_MAX];
	size_t count;
	bool from_compute;
};

static volatile sig_atomic_t wanted_scene = 1, ending;

static void on_signal(int number)
{
	if (number == SIGUSR1)
		wanted_scene++;
	else
		ending = true;
}

static bool read_word(const char *word, struct scene *scene, struct kit_window_options *window)
{
	struct kit_surface_options *surface = &scene->surfaces[scene->count];

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		if (strcmp(word, kinds[i].name) == 0) {
			surface->format = (VkSurfaceFormatKHR){ kinds[i].format, kinds[i].space };
			return true;
		}
	}
	for (size_t i = 0; i < COUNT_OF(transforms); i++) {
		if (strcmp(word, transforms[i]) == 0) {
			surface->transform = 1u << i;
			return true;
		}
	}
	if (strchr(word, ':'))
		return sscanf(word, "%f:%f:%f", &surface->fill[0], &surface->fill[1], &surface->fill[2]) == 3;
	if (strcmp(word, "storage") == 0)
		surface->usage = VK_IMAGE_USAGE_STORAGE_BIT;
	else if (strcmp(word, "compute") == 0)
		scene->from_compute = true;
	else
		return sscanf(word, "%ux%u", &window->width, &window->height) == 2;
	return true;
}

static void add_window(struct scene *scene, struct kit_gpu *gpu, char *words)
{
	if (scene->count == KIT_PRESENT_WINDOWS_MAX)
		kit_exit(2, "too many windows");

	struct kit_surface_options *surface = &scene->surfaces[scene->count];
	struct kit_window_options window = { .title = "Surfaces", .width = 320, .height = 200, .surface = surface };

	*surface = (struct kit_surface_options){ .format = { kinds[0].format, kinds[0].space }, .transform = 1 };
	for (const char *word; (word = strsep(&words, ","));)
		if (!read_word(word, scene, &window))
			kit_exit(2, "unknown word: %s", word);
	if (__builtin_ctz(surface->transform) % 2) {
		uint32_t width = window.width;

		window.width = window.height;
		window.height = width;
	}
	scene->windows[scene->count++] = kit_window_create(gpu, &window);
}

static void announce(int number)
{
	FILE *file = fopen("scene", "we");

	if (!file)
		kit_exit(EXIT_FAILURE, "cannot write the file scene");
	fprintf(file, "%d\n", number);
	fclose(file);
}

static void close_windows(struct scene *scene)
{
	for (size_t i = 0; i < scene->count; i++)
		kit_window_destroy(scene->windows[i]);
	*scene = (struct scene){ 0 };
}

static void change_scene(struct scene *scene, struct kit_gpu *gpu, char *windows)
{
	if (strcmp(windows, "switch") == 0) {
		scene->from_compute = !scene->from_compute;
		return;
	}
	close_windows(scene);
	for (char *words; (words = strsep(&windows, "+"));)
		add_window(scene, gpu, words);
}

static void play(const struct scene *scene, struct kit_gpu *gpu, int number)
{
	VkQueue graphics = gpu->queue, presenter = gpu->queue;

	if (scene->from_compute)
		vkGetDeviceQueue(gpu->device, gpu->side_family, 0, &presenter);
	for (unsigned frame = 0; !ending && wanted_scene == number; frame++) {
		for (size_t i = 0; i < scene->count; i++)
			kit_draw(scene->windows[i], &(struct kit_frame){ 0 });
		gpu->queue = presenter;
		kit_present(scene->windows, scene->count);
		gpu->queue = graphics;
		if (frame == 0)
			announce(number);
		kit_sleep_for(PACE_NS);
	}
}

int main(int argc, char **argv)
{
	struct kit_gpu_options options = { .name = "surfaces", .api_minor = 2, .any_surface = true };

	for (int i = 1; i < argc; i++)
		if (strstr(argv[i], "compute") || strstr(argv[i], "switch"))
			options.side_queue = KIT_QUEUE_COMPUTE;
	signal(SIGUSR1, on_signal);
	signal(SIGTERM, on_signal);

	struct kit_gpu *gpu = kit_gpu_create(&options);
	struct scene scene = { 0 };

	for (int number = 1; number < argc && !ending; number++) {
		change_scene(&scene, gpu, argv[number]);
		play(&scene, gpu, number);
	}
	close_windows(&scene);
	kit_gpu_destroy(gpu);
	return EXIT_SUCCESS;
}
