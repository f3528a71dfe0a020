/* Errors, memory and small objects. */
#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/game/kit/internal.h"

#define SEALED_PAGES 32

static atomic_bool outlives_loss, has_lost_a_device;

void kit_exit(int status, const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "%s: ", program_invocation_short_name);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	exit(status);
}

void kit_outlive_loss(void)
{
	outlives_loss = true;
}

bool kit_has_lost_a_device(void)
{
	return has_lost_a_device;
}

void kit_check(VkResult result, const char *call)
{
	if (result == VK_ERROR_DEVICE_LOST && outlives_loss) {
		if (!atomic_exchange(&has_lost_a_device, true))
			fprintf(stderr, "%s: %s returned %d\n", program_invocation_short_name, call, result);
		return;
	}
	if (result < 0)
		kit_exit(EXIT_FAILURE, "%s returned %d", call, result);
}

void *kit_zeroed(size_t bytes)
{
	void *memory = calloc(1, bytes);

	if (!memory)
		kit_exit(EXIT_FAILURE, "out of memory");
	return memory;
}

const void *kit_seal(const struct kit_gpu *gpu, const void *data, size_t bytes)
{
	static _Thread_local char *pages;
	static _Thread_local size_t used;

	if (!gpu->options.read_only)
		return data;

	size_t page_bytes = (size_t)getpagesize();
	if (!pages)
		pages = mmap(NULL, SEALED_PAGES * page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *page = pages + used++ % SEALED_PAGES * page_bytes;
	if (mprotect(page, bytes, PROT_READ | PROT_WRITE) != 0)
		kit_exit(EXIT_FAILURE, "cannot map memory: %s", strerror(errno));
	memcpy(page, data, bytes);
	mprotect(page, bytes, PROT_READ);
	return page;
}

VkShaderModule kit_shader_create(const struct kit_gpu *gpu, const uint32_t *code, size_t bytes)
{
	VkShaderModuleCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
		.codeSize = bytes,
		.pCode = code,
	};
	VkShaderModule shader;

	CHECK(vkCreateShaderModule(gpu->device, SEALED(gpu, info), NULL, &shader));
	return shader;
}

static uint32_t mappable_type(const struct kit_gpu *gpu, uint32_t allowed)
{
	VkPhysicalDeviceMemoryProperties memory;

	vkGetPhysicalDeviceMemoryProperties(gpu->physical, &memory);
	for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
		if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
			return i;
	}
	kit_exit(KIT_EXIT_UNSUPPORTED, "the device has no mappable memory");
}

struct kit_buffer kit_buffer_create(const struct kit_gpu *gpu, VkDeviceSize bytes)
{
	VkBufferCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
		.size = bytes,
		.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
	};
	struct kit_buffer buffer;
	VkMemoryRequirements needs;

	CHECK(vkCreateBuffer(gpu->device, SEALED(gpu, info), NULL, &buffer.handle));
	vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &needs);
	VkMemoryAllocateInfo allocation = {
		.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
		.allocationSize = needs.size,
		.memoryTypeIndex = mappable_type(gpu, needs.memoryTypeBits),
	};
	CHECK(vkAllocateMemory(gpu->device, SEALED(gpu, allocation), NULL, &buffer.memory));
	CHECK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
	return buffer;
}

void kit_buffer_destroy(const struct kit_gpu *gpu, struct kit_buffer buffer)
{
	vkDestroyBuffer(gpu->device, buffer.handle, NULL);
	vkFreeMemory(gpu->device, buffer.memory, NULL);
}
