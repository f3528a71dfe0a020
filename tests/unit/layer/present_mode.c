#include "layer/swapchain/present_mode.h"

#include "session/intake/intake.h"
#include "tests/unit/unit.h"

#define UNUSED __attribute__((unused))
#define FIFO VK_PRESENT_MODE_FIFO_KHR
#define MAILBOX VK_PRESENT_MODE_MAILBOX_KHR
#define HANDLE ((VkSwapchainKHR)1)

static uint32_t most_images;

static VKAPI_ATTR VkResult VKAPI_CALL list_modes(UNUSED VkPhysicalDevice physical, UNUSED VkSurfaceKHR surface,
                                                 uint32_t *count, VkPresentModeKHR *modes)
{
	modes[0] = FIFO;
	modes[1] = MAILBOX;
	*count = 2;
	return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL read_surface(UNUSED VkPhysicalDevice physical, UNUSED VkSurfaceKHR surface,
                                                   VkSurfaceCapabilitiesKHR *capabilities)
{
	*capabilities = (VkSurfaceCapabilitiesKHR){ .minImageCount = 2, .maxImageCount = most_images };
	return VK_SUCCESS;
}

static struct instance instance = {
	.vk = { .GetPhysicalDeviceSurfacePresentModesKHR = list_modes,
	        .GetPhysicalDeviceSurfaceCapabilitiesKHR = read_surface },
};
static struct device device = { .instance = &instance };
static struct swapchain swapchain;

static VkSwapchainCreateInfoKHR create(const void *chain, VkPresentModeKHR mode, uint32_t images)
{
	VkSwapchainCreateInfoKHR info = { .pNext = chain, .minImageCount = images, .presentMode = mode };

	swapchain = (struct swapchain){ .device = &device, .serial = 1 };
	present_mode_choose(&swapchain, &info);
	return info;
}

static VkPresentInfoKHR present_with(const void *chain)
{
	static VkSwapchainKHR handle = HANDLE;

	return (VkPresentInfoKHR){ .pNext = chain, .swapchainCount = 1, .pSwapchains = &handle };
}

TEST(a_mailbox_gets_three_images_if_the_surface_allows)
{
	assert_int_equal(create(NULL, FIFO, 2).presentMode, MAILBOX);
	assert_int_equal(create(NULL, FIFO, 2).minImageCount, 3);
	assert_int_equal(create(NULL, FIFO, 5).minImageCount, 5);
	most_images = 2;
	assert_int_equal(create(NULL, FIFO, 2).minImageCount, 2);
}

TEST(a_shared_image_keeps_its_mode)
{
	assert_int_equal(create(NULL, VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR, 1).presentMode,
	                 VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR);
}

TEST(a_game_that_switches_modes_is_overruled_only_within_its_own_list)
{
	static const VkPresentModeKHR modes[] = { FIFO, MAILBOX };
	struct present_mode_list listed = { STRUCTURE_TYPE_PRESENT_MODES_CREATE_INFO, NULL, 1, modes };
	struct present_mode_list asked = { STRUCTURE_TYPE_PRESENT_MODE_INFO, NULL, 1, modes };
	VkPresentInfoKHR present = present_with(&asked);

	assert_int_equal(create(&listed, FIFO, 3).presentMode, FIFO);
	assert_false(present_mode_changes(&device, &present).drops_mode);
	assert_false(present_mode_changes(&device, &present).drops_target_times);
	listed.count = 2;
	assert_int_equal(create(&listed, FIFO, 3).presentMode, MAILBOX);
	assert_true(present_mode_changes(&device, &present).drops_mode);
	assert_true(present_mode_changes(&device, &present).drops_target_times);
	present_mode_note(&device, &present);
	assert_int_equal(swapchain.present_mode, FIFO);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_mailbox_gets_three_images_if_the_surface_allows),
		cmocka_unit_test(a_shared_image_keeps_its_mode),
		cmocka_unit_test(a_game_that_switches_modes_is_overruled_only_within_its_own_list),
	};

	handle_map_add(&device.swapchains, HANDLE_BITS(HANDLE), &swapchain);
	intake.settings.present_mode = PRESENT_OPTION_MAILBOX;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
