/* The options in force, shared by all threads. */
#pragma once

#include "config/config.h"

/* Once, before the rest. False if out of memory. */
bool settings_load(const char *game);

/* For hooks: never waits. */
bool settings_gpu_timing(void);

/* The rest takes a lock, and so is for our own threads. */

/* Brings the copy up to date, and says whether it was not. `*version` starts at 0. */
bool settings_refresh(struct config *copy, uint32_t *version);
/* Applies any edits to the file. One thread, which may block on the disk. Returns whether anything changed. */
bool settings_reload(void);
void settings_next_mode(void);
