/* The game's own switches. Each `switch.NAME` joins the end of the table of options when it is first set, and keeps its
 * place for the life of the process, so all that walks the table treats it as any other option. Any thread. */
#pragma once

#include "config/options.h"

#define SWITCH_PREFIX "switch."
#define SWITCH_NAME_BYTES_MAX 48

/* For the table, whose last SWITCHES_MAX entries have these keys. */
extern char switch_keys[SWITCHES_MAX][sizeof(SWITCH_PREFIX) + SWITCH_NAME_BYTES_MAX];

/* The option for a key that starts with SWITCH_PREFIX; NULL, with a phrase in `problem`, if there can be none. */
const struct option_def *switches_add(const char *key, struct text *problem);
/* The same for a value that is only checked: it takes no place, and the result lasts as long as `room` and `key`. */
const struct option_def *switches_check(const char *key, struct option_def *room, struct text *problem);

/* The switch's place in a config's `switches`; negative if it was never set. Never waits. */
int switches_find(const char *name);
