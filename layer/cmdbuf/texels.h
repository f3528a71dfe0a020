/* The size of image data as it lies in a buffer. */
#pragma once

#include "layer/newer_vulkan.h"

/* Of one aspect of one layer, without padding. 0 for a format that we do not know. */
uint64_t texels_bytes(VkFormat format, VkImageAspectFlags aspect, VkExtent3D extent);
