/* Options as text, for the command-line tool. */
#pragma once

#include "base/text.h"
#include "config/config.h"

/* Holds any description. */
#define CONFIG_DESCRIPTION_BYTES (8 * PATH_MAX)

/* Adds a `key = value` line for each option, as plain text. Read as an ini file, the lines give the same options. */
void config_describe(const struct config *config, struct text *out);

/* Whether one KEY=VALUE, or a switch's KEY alone, would be accepted. If not, adds to `problem` a phrase of plain text
 * that says why and what would be. Commas are not escaped here, as they must be in CULPRIT_CONFIG. Reads the
 * environment and the working directory. */
bool config_check(const char *assignment, struct text *problem);
