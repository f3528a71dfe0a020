/* The picture of an off-screen swapchain. */
#pragma once

#include "tests/mock/mock.h"

struct screen {
	VkSurfaceFormatKHR format;
	VkSurfaceTransformFlagBitsKHR transform;
	VkExtent2D extent;
};

/* Waits for the queue's work, then replaces a file with a PPM of the presented image, as a player would see it. The
 * file is `path`, and for later swapchains of the same present `path.1` and so on. */
void screen_save(VkQueue queue, uint32_t family, VkImage image, const struct screen *screen, const char *path,
                 uint32_t place);
