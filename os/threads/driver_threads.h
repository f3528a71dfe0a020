/* Distinguishes the Vulkan driver's threads from the game's. A driver's threads start while a device is being created,
 * and either keep their creator's name or take a name that drivers use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct thread_list;

/* Call these around the driver's call, on any thread. The second frees the first's result, which may be NULL. */
struct thread_list *driver_threads_before(void);
void driver_threads_after(struct thread_list *before);

/* Returns whether the thread belongs to the driver. Any thread may call. */
bool driver_threads_include(int32_t tid, const char *name);
