/* The selected waits for locks, by the line that asked for the lock. */
#pragma once

#include "cli/profile/profile.h"

/* A report's `locks`, the most time first, which the caller owns. */
json_t *locks_pack(const struct profile *profile);
