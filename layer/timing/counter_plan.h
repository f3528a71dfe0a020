/* Decides which counters of the `counters` option a device gathers, and how. A plan is constant once it has started. */
#pragma once

#include "core/input/counters.h"
#include "layer/hooks/device_request.h"

/* Call before the device is created. Adds the features that the plan needs. Logs each counter that is left out. */
void counter_plan_make(struct device *device, const VkDeviceCreateInfo *request, struct device_additions *added);
/* Call after the device is created. Takes the driver's profiling lock. */
void counter_plan_start(struct device *device);
/* Call after the layer's query pools on the device are destroyed. */
void counter_plan_destroy(struct device *device);

/* Returns the list of counters that all devices share. It gives the order of the values in struct counter_values. */
const struct counter_list *counter_plan_list(void);

/* Returns the flags for a statistics pool in that queue family, or 0 if the family gathers no statistics. */
VkQueryPipelineStatisticFlags counter_plan_statistics(const struct device *device, uint32_t family);
/* Adds one query's results, a uint64_t for each flag of the pool, to `values`. Marks all wanted statistics as measured,
 * even those that cannot arise in the queue family. */
void counter_plan_read_statistics(const struct device *device, uint32_t family, const uint64_t *results,
                                  struct counter_values *values);

/* Hardware counters are split into "turns" that each fit one counter pass. Returns the family's number of turns. If
 * there are any, the profiling lock is held for the device's life. Every turn may be begun inside a render pass. */
uint32_t counter_plan_turns(const struct device *device, uint32_t family);
VkResult counter_plan_create_pool(const struct device *device, uint32_t family, uint32_t turn, uint32_t query_count,
                                  VkQueryPool *pool);
/* Reads one finished query from the driver, without waiting, and adds it to `values`. Called only on the session's
 * thread. Returns false if the results are not available. */
bool counter_plan_read_hardware(const struct device *device, uint32_t family, uint32_t turn, VkQueryPool pool,
                                uint32_t query, struct counter_values *values);
