/* Prepares this process's environment for the game that it will start. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* The variable's value, or the fallback if it is unset or empty. */
const char *environment_or(const char *name, const char *fallback);
/* Where this program's own manifests are: P/share for P/bin/culprit, B/share in a build folder. False if nowhere. */
bool environment_find_share(char share[PATH_MAX]);

/* The rest return false if out of memory. */

/* Adds one KEY=VALUE to the end of CULPRIT_CONFIG. */
bool environment_add_option(const char *assignment);
/* Turns the layer on, and leads the Vulkan loader to the copy that was built or installed with this program. `found`
 * tells whether that copy's manifests are there. */
bool environment_enable_layer(bool *found);
/* Sends OpenGL through Mesa's Zink, which draws it with Vulkan. */
bool environment_enable_zink(void);
