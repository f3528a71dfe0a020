/* The thread that answers `culprit ctl`. */
#pragma once

#include "recording/recording.h"

/* On the game's thread, since it reads the environment. */
void commands_prepare(void);
/* The run's description lives for ever. */
void commands_start(const struct run_info *run_info);
/* At the end of the process. Safe in a signal handler. */
void commands_withdraw(void);
