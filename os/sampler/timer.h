/* Sampling by a CPU-time timer for each thread that leaves our signal open. Neither a fork nor an exec keeps a timer or
 * its pending signal. */
#pragma once

#include "os/sampler/roster.h"

struct timer_sampler {
	int64_t period_ns;
	int signal; /* 0 once the game has left none. */
	bool told_of_blocking, told_of_shortage;
};

/* NULL, or why it cannot be done. */
const char *timers_start(struct timer_sampler *timers, struct sampling *sampling);
/* Once every thread has been released. */
void timers_stop(const struct timer_sampler *timers);
void timers_drain(struct timer_sampler *timers, struct roster *roster, struct sink *sink);
/* After a sweep, for each of the game's threads. */
void timers_tend(struct timer_sampler *timers, struct roster *roster, struct sampled_thread *thread, struct sink *sink);
void timers_release(struct sampled_thread *thread);
