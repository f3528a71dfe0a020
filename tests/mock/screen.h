/* The picture of an off-screen swapchain. */
#pragma once

#include "tests/mock/mock.h"

/* Waits for the queue's work, then replaces the file with a PPM of the presented BGRA image. */
void screen_save(VkQueue queue, uint32_t family, VkImage image, VkExtent2D extent, const char *path);
