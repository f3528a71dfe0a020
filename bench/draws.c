/* Records as many draws as its argument says, for bench/overhead to count what a layer adds to each. They are never
 * submitted, so they have no pipeline. */
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

static void check(VkResult result, const char *step)
{
	if (result >= 0)
		return;
	fprintf(stderr, "draws: %s failed with %d\n", step, result);
	exit(1);
}

static VkDevice create_device(VkInstance instance)
{
	VkDeviceQueueCreateInfo queue = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
		.queueCount = 1,
		.pQueuePriorities = &(float){ 1 },
	};
	VkDeviceCreateInfo info = {
		.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
		.queueCreateInfoCount = 1,
		.pQueueCreateInfos = &queue,
	};
	VkPhysicalDevice physical;
	VkDevice device;
	uint32_t count = 1;

	check(vkEnumeratePhysicalDevices(instance, &count, &physical), "finding a GPU");
	check(count ? vkCreateDevice(physical, &info, NULL, &device) : VK_ERROR_INITIALIZATION_FAILED, "making a device");
	return device;
}

/* callgrind counts only inside this. */
static __attribute__((noinline)) void record_draws(PFN_vkCmdDraw draw, VkCommandBuffer commands, long count)
{
	for (long i = 0; i < count; i++)
		draw(commands, 3, 1, 0, 0);
}

int main(int argc, char **argv)
{
	VkApplicationInfo app = { .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1 };
	VkInstanceCreateInfo instance_info = { .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &app };
	VkCommandPoolCreateInfo pool_info = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO };
	VkCommandBufferAllocateInfo buffer_info = {
		.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
		.commandBufferCount = 1,
	};
	VkCommandBufferBeginInfo begin = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO };
	long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	VkInstance instance;
	VkCommandBuffer commands;

	if (count <= 0) {
		fputs("usage: draws COUNT\n", stderr);
		return 2;
	}
	check(vkCreateInstance(&instance_info, NULL, &instance), "making an instance");

	VkDevice device = create_device(instance);

	check(vkCreateCommandPool(device, &pool_info, NULL, &buffer_info.commandPool), "making a pool");
	check(vkAllocateCommandBuffers(device, &buffer_info, &commands), "allocating a buffer");
	check(vkBeginCommandBuffer(commands, &begin), "beginning the buffer");
	record_draws((PFN_vkCmdDraw)vkGetDeviceProcAddr(device, "vkCmdDraw"), commands, count);
	vkDestroyCommandPool(device, buffer_info.commandPool, NULL);
	vkDestroyDevice(device, NULL);
	vkDestroyInstance(instance, NULL);
	return 0;
}
