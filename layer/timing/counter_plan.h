/* Which of the `counters` a device gathers, and how. Made with the device, and constant after. */
#pragma once

#include "core/input/counters.h"
#include "layer/hooks/device_request.h"

/* Before the device is created: plans it, and adds what that needs. Says why for each counter that is left out. */
void counter_plan_make(struct device *device, const VkDeviceCreateInfo *request, struct device_additions *added);
/* Once the device exists: takes the profiling lock. */
void counter_plan_start(struct device *device);
/* Once our queries on the device are gone. */
void counter_plan_destroy(struct device *device);

/* The list that the places of all devices' counters refer to. */
const struct counter_list *counter_plan_list(void);

/* The flags for a statistics pool used in that queue family; 0 if none is to be gathered there. */
VkQueryPipelineStatisticFlags counter_plan_statistics(const struct device *device, uint32_t family);
/* Adds one query's results, a uint64_t for each of those flags, to `values`. Marks the wanted statistics as measured,
 * also those that cannot arise in the family. */
void counter_plan_read_statistics(const struct device *device, uint32_t family, const uint64_t *results,
                                  struct counter_values *values);

/* The hardware counters are split into turns that each fit one pass. 0 if the family has none to gather. If there are
 * any, the profiling lock is held for the device's life. All may be begun inside a render pass. */
uint32_t counter_plan_turns(const struct device *device, uint32_t family);
VkResult counter_plan_create_pool(const struct device *device, uint32_t family, uint32_t turn, uint32_t query_count,
                                  VkQueryPool *pool);
/* Asks the driver for one finished query, without waiting, and adds it to `values`. Not for the game's threads or the
 * analyzer. False if it was not to be had. */
bool counter_plan_read_hardware(const struct device *device, uint32_t family, uint32_t turn, VkQueryPool pool,
                                uint32_t query, struct counter_values *values);
