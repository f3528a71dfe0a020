/* The body that the hooks of timed calls share. */
#pragma once

#include "layer/objects.h"
#include "session/intake/timing.h"

/* Defines hook_NAME for a call that returns a VkResult and whose first parameter is named `handle`. The statement
 * `before` must begin `timing`. It can use `device` and the call's name, `function`. `after` can also use `result`. */
#define TIMED_HOOK(name, before, after, parameters, arguments) \
	static VKAPI_ATTR VkResult VKAPI_CALL hook_##name parameters \
	{ \
		const char *function = "vk" #name; \
		struct device *device = device_of(handle); \
		struct timing timing; \
\
		before; \
\
		VkResult result = device->vk.name arguments; \
\
		after; \
		timing_end(&timing); \
		return device_checked(device, result); \
	}
