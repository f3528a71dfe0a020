/* The folders that paths in the options are relative to, noted once because the game may chdir or setenv later. */
#pragma once

#include <limits.h>

#include "base/text.h"

/* Each is absolute, or empty if it is not known. */
struct places {
	char working[PATH_MAX];
	char home[PATH_MAX];
	char config_home[PATH_MAX];
	char state_home[PATH_MAX];
};

/* Reads the environment. */
void places_init(struct places *places);

/* Makes a path absolute, expanding a leading ~, $HOME, $XDG_CONFIG_HOME or $XDG_STATE_HOME. On failure, leaves `path`
 * empty and says why in `problem`. */
bool places_resolve(const struct places *places, const char *typed, char path[PATH_MAX], struct text *problem);
