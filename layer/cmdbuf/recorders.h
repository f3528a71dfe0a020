/* The time that the game's threads spend recording, each in a place of its own. Nothing here allocates or waits. */
#pragma once

#include <stdbool.h>

#include "core/input/commands.h"
#include "layer/cmdbuf/counted.h"

/* That live at one time. */
#define RECORDERS_MAX 256

struct recorder;

/* The calling thread begins a buffer. Its CPU time counts while it has any open. NULL if there is no room. */
struct recorder *recorder_open(void);
/* Any thread, since a buffer may be ended by another than began it. */
void recorder_close(struct recorder *recorder);
void recorder_add_call(enum counted_command command, enum command_kind kind, int64_t ns);

/* Any thread. Adds the times since the last take. False if some were missed. */
bool recorders_take(struct command_totals *totals);
