/* Keeps the game's threads where `one_per_core` and `cache_die` want them. The analyzer's. */
#pragma once

#include "config/config.h"

/* Once, on the game's thread, since it reads the environment. */
void affinity_keeper_prepare(void);

/* In every round. A change of the options is in force when it returns; with both off, it does nothing. */
void affinity_keeper_update(const struct config *config, int64_t t_ns);
/* How many of its processors the game is kept from now. */
int affinity_keeper_taken_away(void);
