/* Describes and checks a whole set of options. */
#pragma once

#include "base/text.h"
#include "config/config.h"

/* Enough for any output of config_describe. */
#define CONFIG_DESCRIPTION_BYTES (8 * PATH_MAX)

/* Adds a `key = value` line for each option, as plain text. Read as an ini file, the lines give the same options. */
void config_describe(const struct config *config, struct text *out);

/* Returns whether one KEY=VALUE, or a switch's KEY alone, is valid. If not, adds the reason and the accepted values to
 * `problem`. Commas need no escaping, unlike in CULPRIT_CONFIG. Reads the environment and the working directory. */
bool config_check(const char *assignment, struct text *problem);

/* Returns whether any option adds to what every run records. Such a run is never deleted. */
bool config_asks_to_record(const struct config *config);
