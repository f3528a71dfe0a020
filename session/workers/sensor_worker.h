/* The thread `culprit-sensors`, which lives only while a sensor is shown or recorded, and its way to the analysis. */
#pragma once

#include "config/config.h"
#include "core/observe.h"

/* Once, on the game's thread, since it reads the environment. */
void sensor_worker_prepare(void);

/* The analyzer, in each round: says what is wanted, and hands on what has been read. Returns the latest reading, or
 * NULL while there is none yet of all that is wanted. */
const struct sensors *sensor_worker_update(struct analysis *analysis, const struct config *config, bool is_recording,
                                           int64_t now_ns);

/* The painter, when woken, with devices_lock held. It asks the driver for its budget, and starts the thread, which for
 * NVML must share the game's descriptors. */
void sensor_worker_serve(void);
