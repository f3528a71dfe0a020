/* Keeps the game's threads where `one_per_core` and `cache_die` want them. The analyst's. */
#pragma once

#include "config/config.h"

/* Once, on the game's thread, since it reads the environment. */
void placer_prepare(void);

/* In every round. A change of the options is in force when it returns; with both off, it does nothing. */
void placer_tend(const struct config *config, int64_t t_ns);
/* How many of its processors the game is kept from now. */
int placer_taken_away(void);
