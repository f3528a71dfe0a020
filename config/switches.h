/* The game's own switches. Each `switch.NAME` is appended to the table of options when it is first set, and keeps its
 * index until the process ends. Code that walks the table treats it like any other option. Any thread. */
#pragma once

#include "config/options.h"

/* Finds or adds the option for a key that starts with SWITCH_PREFIX. On failure, returns NULL and fills `problem`. */
const struct option_def *switches_add(const char *key, struct text *problem);
/* Like switches_add, but only checks the name and adds nothing. The result is valid as long as `room` and `key` are. */
const struct option_def *switches_check(const char *key, struct option_def *room, struct text *problem);

/* Returns the switch's index in a config's `switches`, or -1 if the switch was never set. Never waits. */
int switches_find(const char *name);
