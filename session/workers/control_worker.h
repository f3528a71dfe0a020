/* The thread that answers `culprit ctl`. */
#pragma once

#include "recording/write/recording.h"

/* On the game's thread, since it reads the environment. */
void control_worker_prepare(void);
/* The run's description lives for ever. */
void control_worker_start(const struct run_info *run_info);
/* At the end of the process. Safe in a signal handler. */
void control_worker_withdraw(void);
