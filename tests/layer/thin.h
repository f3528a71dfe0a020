/* What the small layers that sit below an overlay share. They support one instance and one device at a time. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

struct thin_hook {
	const char *name;
	PFN_vkVoidFunction function;
	PFN_vkVoidFunction *next; /* Set when the device, or the instance, is made. */
	bool is_of_instance;
};

/* Makes the entry for a function hook_NAME and a pointer next_NAME. */
#define THIN_HOOK_OF(name, is_of_instance) \
	{ \
		"vk" #name, (PFN_vkVoidFunction)hook_##name, (PFN_vkVoidFunction *)&next_##name, is_of_instance \
	}
#define THIN_HOOK(name) THIN_HOOK_OF(name, false)
#define THIN_INSTANCE_HOOK(name) THIN_HOOK_OF(name, true)

/* Each layer defines this list, which ends with an entry that has no name. */
extern const struct thin_hook thin_hooks[];
