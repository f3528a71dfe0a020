/* Parses and formats the value of one option. */
#pragma once

#include "config/base_dirs.h"
#include "config/lookup.h"

/* Stores the value, which may be in quotes; `typed` is NULL for a key alone. Unused bytes of the field are zeroed, so
 * that fields compare with memcmp. On failure, leaves `config` alone and says in `problem` what would be accepted. */
bool value_parse(const struct option_def *option, const char *typed, const struct base_dirs *dirs,
                 struct config *config, struct text *problem);

/* Splits KEY=VALUE in place and parses the value. Returns the option that was set, or NULL on failure. */
const struct option_def *value_assign(char *assignment, const struct base_dirs *dirs, struct config *config,
                                      struct text *problem);

/* Adds the value as plain text that parses back to it. */
void value_describe(const struct option_def *option, const struct config *config, struct text *out);

/* Adds what the option takes: "off, fps or full". */
void value_describe_accepted(const struct option_def *option, struct text *out);
