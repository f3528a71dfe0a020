/* Makes, grows and destroys the queries that a device's query allocator lends. */
#pragma once

#include "layer/timing/query_allocator.h"

/* While the device is made. Sets device->query_allocator if zones or counters are on, and can be had. */
void query_pools_create(struct device *device);
/* Once the device is idle, and its command buffers are forgotten. */
void query_pools_destroy(struct device *device);

bool query_pools_needs_update(const struct query_allocator *allocator);
/* The session's thread. Adds chunks where half are in use, and logs each trouble once. */
void query_pools_update(struct device *device);
