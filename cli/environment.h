/* Prepares this process's environment for the game that it will start. Each returns false if out of memory. */
#pragma once

#include <stdbool.h>

/* Adds one KEY=VALUE to the end of CULPRIT_CONFIG. */
bool environment_add_option(const char *assignment);
/* Turns the layer on, and leads the Vulkan loader to the copy that was built or installed with this program. `found`
 * tells whether that copy's manifests are there. */
bool environment_enable_layer(bool *found);
