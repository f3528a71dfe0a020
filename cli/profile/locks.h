/* The selected waits for locks, by the line that asked for the lock. */
#pragma once

#include "cli/profile/profile.h"

/* Returns a new array for a report's `locks`, with the longest total wait first. */
json_t *locks_pack(const struct profile *profile);
