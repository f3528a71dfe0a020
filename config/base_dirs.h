/* The folders that paths in options are relative to. They are read once, since the game may chdir or setenv later. */
#pragma once

#include <limits.h>

#include "base/text.h"

/* Each path is absolute, or empty if it is not known. */
struct base_dirs {
	char working[PATH_MAX];
	char home[PATH_MAX];
	char config_home[PATH_MAX];
	char state_home[PATH_MAX];
};

/* Reads the environment. */
void base_dirs_init(struct base_dirs *dirs);

/* Makes a path absolute, expanding a leading ~, $HOME, $XDG_CONFIG_HOME or $XDG_STATE_HOME. On failure, leaves `path`
 * empty and says why in `problem`. */
bool base_dirs_resolve(const struct base_dirs *dirs, const char *typed, char path[PATH_MAX], struct text *problem);
