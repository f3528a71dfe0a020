/* Prepares this process's environment for the game that it will start. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Returns the variable's value, or the fallback if the variable is unset or empty. */
const char *environment_or(const char *name, const char *fallback);
/* Finds the folder ../share, seen from this program. Returns false if it holds no manifests, or its path has a colon.
 */
bool environment_find_share(char share[PATH_MAX]);

/* The functions below return false if memory ran out. */

/* Adds one KEY=VALUE to the end of CULPRIT_CONFIG. */
bool environment_add_option(const char *assignment);
/* Turns the layer on, and points the Vulkan loader at the copy that was built or installed with this program. Sets
 * `found` to whether that copy's manifests exist. */
bool environment_enable_layer(bool *found);
/* Sends OpenGL through Mesa's Zink, which draws it with Vulkan. */
bool environment_enable_zink(void);
