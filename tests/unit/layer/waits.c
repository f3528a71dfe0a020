/* Tests how the hooks classify each wait, with a stub driver that returns at once. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "layer/objects.h"
#include "session/intake/intake.h"
#include "tests/unit/unit.h"

#define UNUSED __attribute__((unused))
#define SHORT_NS (10 * NS_PER_MS)
#define REFLEX ((VkSemaphore)0x1000)
#define WORK ((VkSemaphore)0x2000)

struct handle_map devices;

static uintptr_t key = 1;
static struct device gpu = { .handle = (VkDevice)&key };
static VkResult driver_result;

void device_report_loss(struct device *device)
{
	device->lost = true;
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_semaphores(UNUSED VkDevice handle, UNUSED const VkSemaphoreWaitInfo *info,
                                                      UNUSED uint64_t timeout_ns)
{
	return driver_result;
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_fences(UNUSED VkDevice handle, UNUSED uint32_t count,
                                                  UNUSED const VkFence *fences, UNUSED VkBool32 all,
                                                  UNUSED uint64_t timeout_ns)
{
	return driver_result;
}

static VKAPI_ATTR VkResult VKAPI_CALL latency_sleep(UNUSED VkDevice handle, UNUSED VkSwapchainKHR swapchain,
                                                    UNUSED const void *info)
{
	return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL anti_lag(UNUSED VkDevice handle, UNUSED const void *data)
{
}

static PFN_vkVoidFunction find(const char *name)
{
	const struct hook *hook = wait_hooks;

	while (hook->name && strcmp(hook->name, name) != 0)
		hook++;
	assert_non_null(hook->function);
	return hook->function;
}

static enum cause cause_of_the_call(void)
{
	struct calls_since since = calls_take(&intake.calls, gettid(), clock_now_ns(), false);

	assert_int_equal(since.count, 1);
	return call_cause(since.calls[0].kind);
}

static enum cause wait_for(VkSemaphore semaphore, uint64_t value, uint64_t timeout_ns, VkResult result)
{
	VkSemaphoreWaitInfo info = { .semaphoreCount = 1, .pSemaphores = &semaphore, .pValues = &value };

	driver_result = result;
	assert_int_equal(((PFN_vkWaitSemaphores)find("vkWaitSemaphores"))(gpu.handle, &info, timeout_ns), result);
	return cause_of_the_call();
}

static enum cause wait_for_fence(VkFence fence, VkResult result)
{
	driver_result = result;
	assert_int_equal(((PFN_vkWaitForFences)find("vkWaitForFences"))(gpu.handle, 1, &fence, VK_TRUE, SHORT_NS), result);
	return cause_of_the_call();
}

TEST(reflex_and_anti_lag_are_the_games_own_sleep)
{
	struct latency_sleep_info info = { .semaphore = REFLEX, .value = 7 };

	((plain_swapchain_call)find("vkLatencySleepNV"))(gpu.handle, VK_NULL_HANDLE, &info);
	assert_int_equal(cause_of_the_call(), CAUSE_SLEEP);
	assert_int_equal(wait_for(WORK, 7, UINT64_MAX, VK_SUCCESS), CAUSE_GPU);
	assert_int_equal(wait_for(REFLEX, 7, UINT64_MAX, VK_SUCCESS), CAUSE_SLEEP);
	((plain_void_call)find("vkAntiLagUpdateAMD"))(gpu.handle, NULL);
	assert_int_equal(cause_of_the_call(), CAUSE_SLEEP);
}

TEST(a_semaphores_timeout_is_the_gpus_only_if_its_signal_was_submitted)
{
	signals_add(&gpu.signals, WORK, 20);
	signals_add(&gpu.signals, WORK, 19);
	assert_int_equal(wait_for(WORK, 20, SHORT_NS, VK_TIMEOUT), CAUSE_GPU);
	assert_int_equal(wait_for(WORK, 21, SHORT_NS, VK_TIMEOUT), CAUSE_SLEEP);
	assert_int_equal(wait_for(WORK, 21, SHORT_NS, VK_SUCCESS), CAUSE_GPU);
}

TEST(a_fences_timeout_is_the_gpus_only_if_it_was_submitted)
{
	VkFence fence = (VkFence)0x3000;

	assert_int_equal(wait_for_fence(fence, VK_TIMEOUT), CAUSE_SLEEP);
	assert_int_equal(wait_for_fence(fence, VK_SUCCESS), CAUSE_GPU);
	handle_notes_set(&gpu.fence_submitted_ns, HANDLE_BITS(fence), clock_now_ns());
	assert_int_equal(wait_for_fence(fence, VK_TIMEOUT), CAUSE_GPU);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reflex_and_anti_lag_are_the_games_own_sleep),
		cmocka_unit_test(a_semaphores_timeout_is_the_gpus_only_if_its_signal_was_submitted),
		cmocka_unit_test(a_fences_timeout_is_the_gpus_only_if_it_was_submitted),
	};

	gpu.vk.WaitSemaphores = wait_semaphores;
	gpu.vk.WaitForFences = wait_fences;
	gpu.vk.LatencySleepNV = latency_sleep;
	gpu.vk.AntiLagUpdateAMD = anti_lag;
	handle_map_add(&devices, key, &gpu);
	intake.calls.is_on = intake_init();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
