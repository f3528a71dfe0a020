/* MOCK_BUDGET_MIB: VK_EXT_memory_budget, with that budget and MOCK_USED_MIB in use, on the first device-local heap. */
#include "tests/mock/abilities.h"

#define THIS mock_budget
#define MIB (1 << 20)

static void hook_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical,
                                                    VkPhysicalDeviceMemoryProperties2 *properties)
{
	VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget =
		mock_chain_find(properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
	const VkPhysicalDeviceMemoryProperties *memory = &properties->memoryProperties;
	bool is_given = false;

	BELOW(GetPhysicalDeviceMemoryProperties2, physical, properties);
	for (uint32_t i = 0; budget && i < VK_MAX_MEMORY_HEAPS; i++) {
		const bool exists = i < memory->memoryHeapCount;

		/* No heap may have a budget of 0. */
		budget->heapBudget[i] = exists;
		budget->heapUsage[i] = 0;
		if (exists && !is_given && memory->memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) {
			budget->heapBudget[i] = (VkDeviceSize)(mock_number("MOCK_BUDGET_MIB", 0) * MIB);
			budget->heapUsage[i] = (VkDeviceSize)(mock_number("MOCK_USED_MIB", 0) * MIB);
			is_given = true;
		}
	}
}

static const struct mock_hook hooks[] = { HOOK(GetPhysicalDeviceMemoryProperties2), { 0 } };

const struct mock_ability mock_budget = {
	.variables = { "MOCK_BUDGET_MIB" },
	.hooks = hooks,
	.adds = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME,
};
