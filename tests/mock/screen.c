#include "tests/mock/screen.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/mock/abilities.h"
#include "tests/mock/display.h"

#define THIS mock_swapchain

static void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to)
{
	static const VkMemoryBarrier to_host = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
		.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_HOST_READ_BIT,
	};
	const VkImageMemoryBarrier barrier = {
		.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
		.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
		.oldLayout = from,
		.newLayout = to,
		.srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.image = image,
		.subresourceRange = { .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1 },
	};

	BELOW(CmdPipelineBarrier, commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
	      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 1, &barrier);
}

static void record_copy(VkCommandBuffer commands, VkImage image, VkExtent2D extent, VkBuffer buffer)
{
	static const VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };
	const VkBufferImageCopy region = {
		.imageSubresource = { .aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1 },
		.imageExtent = { extent.width, extent.height, 1 },
	};

	CHECK(BELOW(BeginCommandBuffer, commands, &begin));
	change_layout(commands, image, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
	BELOW(CmdCopyImageToBuffer, commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, buffer, 1, &region);
	change_layout(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
	CHECK(BELOW_ALONE(EndCommandBuffer, commands));
}

/* Frees the picture, and returns it turned anticlockwise by a quarter, or else mirrored. */
static unsigned char *move_pixels(unsigned char *rgb, VkExtent2D *extent, bool turns)
{
	const size_t width = extent->width, height = extent->height;
	unsigned char *moved = mock_zeroed(width * height, 3);

	for (size_t y = 0; y < height; y++)
		for (size_t x = 0; x < width; x++)
			memcpy(&moved[3 * (turns ? (width - 1 - x) * height + y : y * width + width - 1 - x)],
			       &rgb[3 * (y * width + x)], 3);
	if (turns)
		*extent = (VkExtent2D){ height, width };
	free(rgb);
	return moved;
}

static void write_picture(const unsigned char *stored, const struct screen *screen, const char *path)
{
	VkExtent2D extent = screen->extent;
	const size_t pixels = (size_t)extent.width * extent.height;
	const int transform = __builtin_ctz(screen->transform);
	unsigned char *rgb = mock_zeroed(pixels, 3);
	char draft[PATH_MAX + 16];

	display_convert(screen->format, stored, pixels, rgb);
	for (int quarter = 0; quarter < transform % 4; quarter++)
		rgb = move_pixels(rgb, &extent, true);
	if (transform >= 4)
		rgb = move_pixels(rgb, &extent, false);
	snprintf(draft, sizeof(draft), "%s~%d", path, gettid());

	FILE *file = fopen(draft, "we");
	if (!file)
		err(EXIT_FAILURE, "mock: %s", draft);
	fprintf(file, "P6\n%u %u\n255\n", extent.width, extent.height);
	fwrite(rgb, 3, pixels, file);
	if (fclose(file) != 0 || rename(draft, path) != 0)
		err(EXIT_FAILURE, "mock: %s", path);
	free(rgb);
}

void screen_save(VkQueue queue, uint32_t family, VkImage image, const struct screen *screen, const char *path,
                 uint32_t place)
{
	const VkExtent2D extent = screen->extent;
	char numbered[PATH_MAX];
	VkDevice device = mock_device_of(queue);
	const struct mock_buffer buffer =
		mock_buffer_create(device, (VkDeviceSize)extent.width * extent.height * DISPLAY_PIXEL_BYTES_MAX);
	const VkCommandPoolCreateInfo pool = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
		.queueFamilyIndex = family,
	};
	VkCommandBufferAllocateInfo allocation = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandBufferCount = 1,
	};
	VkCommandBuffer commands;
	const VkSubmitInfo batch = {
		.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
		.commandBufferCount = 1,
		.pCommandBuffers = &commands,
	};

	CHECK(BELOW(CreateCommandPool, device, &pool, NULL, &allocation.commandPool));
	CHECK(BELOW(AllocateCommandBuffers, device, &allocation, &commands));
	mock_adopt(device, commands);
	record_copy(commands, image, extent, buffer.handle);
	CHECK(BELOW(QueueSubmit, queue, 1, &batch, VK_NULL_HANDLE));
	CHECK(BELOW_ALONE(QueueWaitIdle, queue));
	snprintf(numbered, sizeof(numbered), "%s.%u", path, place);
	write_picture(buffer.data, screen, place ? numbered : path);
	BELOW(DestroyCommandPool, device, allocation.commandPool, NULL);
	mock_buffer_destroy(device, &buffer);
}
