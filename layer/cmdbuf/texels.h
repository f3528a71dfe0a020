/* The size of image data as it lies in a buffer. */
#pragma once

#include "layer/newer_vulkan.h"

/* Returns the size of one aspect of one layer, without padding, or 0 for an unknown format. */
uint64_t texels_bytes(VkFormat format, VkImageAspectFlags aspect, VkExtent3D extent);
