/* The frame limiter's wait. */
#pragma once

#include "layer/objects.h"

/* On the presenting thread, outside any timed call. Returns when the present may go. */
void limiter_wait(struct device *device, const VkPresentInfoKHR *info, int64_t interval_ns);
