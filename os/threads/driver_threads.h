/* Tells the Vulkan driver's own threads from the game's: they start while a device is being created, and either keep
 * their maker's name or take one that drivers use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct thread_list;

/* Any thread, either side of the driver's call. The second takes what the first returned, which may be NULL. */
struct thread_list *driver_threads_before(void);
void driver_threads_after(struct thread_list *before);

/* Any thread. */
bool driver_threads_include(int32_t tid, const char *name);
