/* Measures the time that each of the game's threads spends recording commands. Nothing here allocates or waits. */
#pragma once

#include <stdbool.h>

#include "core/input/commands.h"
#include "layer/cmdbuf/counted.h"

/* The most recording threads that can be alive at one time. */
#define RECORDERS_MAX 256

struct recorder;

/* Call when a thread begins a command buffer. Its CPU time counts while it has any open. Returns NULL if out of
 * room. */
struct recorder *recorder_open(void);
/* Any thread, since one thread may begin a command buffer and another end it. */
void recorder_close(struct recorder *recorder);
void recorder_add_call(enum counted_command command, enum command_kind kind, int64_t ns);

/* Any thread. Adds the times since the last call to `totals`. Returns false if some thread was not measured. */
bool recorders_take(struct command_totals *totals);
