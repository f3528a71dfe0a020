/* The mock's own memory on the driver's device. */
#include <err.h>
#include <stdlib.h>

#include "tests/mock/mock.h"

#define THIS mock_bottom

VkDeviceMemory mock_allocate(VkDevice device, const VkMemoryRequirements *needs, VkMemoryPropertyFlags flags)
{
	VkMemoryAllocateInfo info = { .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs->size };
	VkPhysicalDevice physical = mock_physical_of(device);
	VkPhysicalDeviceMemoryProperties offer;
	VkDeviceMemory memory;

	BELOW(GetPhysicalDeviceMemoryProperties, physical, &offer);
	for (uint32_t i = 0; i < offer.memoryTypeCount; i++) {
		if ((needs->memoryTypeBits >> i & 1) && (offer.memoryTypes[i].propertyFlags & flags) == flags) {
			info.memoryTypeIndex = i;
			CHECK(BELOW(AllocateMemory, device, &info, NULL, &memory));
			return memory;
		}
	}
	errx(EXIT_FAILURE, "mock: the driver has no suitable memory");
}

struct mock_buffer mock_buffer_create(VkDevice device, VkDeviceSize bytes)
{
	VkBufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
		.size = bytes,
		.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
	};
	struct mock_buffer buffer;
	VkMemoryRequirements needs;

	CHECK(BELOW(CreateBuffer, device, &info, NULL, &buffer.handle));
	BELOW(GetBufferMemoryRequirements, device, buffer.handle, &needs);
	buffer.memory =
		mock_allocate(device, &needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
	CHECK(BELOW(BindBufferMemory, device, buffer.handle, buffer.memory, 0));
	CHECK(BELOW(MapMemory, device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.data));
	return buffer;
}

void mock_buffer_destroy(VkDevice device, const struct mock_buffer *buffer)
{
	BELOW(DestroyBuffer, device, buffer->handle, NULL);
	BELOW(FreeMemory, device, buffer->memory, NULL);
}
