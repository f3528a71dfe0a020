/* Carries samples from the profiler through the analysis to the writer. The analyzer's; nothing here waits. */
#pragma once

#include "config/config.h"
#include "core/observe.h"
#include "os/threads/watch.h"

/* The analysis's listener for samples. */
void sample_feed_hear(void *context, const struct sample_event *event);
/* Before each round's looks: follows the options, and gives the analysis the samples so far. */
void sample_feed_take(struct analysis *analysis, struct watch *watch, const struct config *config);
/* After the round. When the game is leaving, nothing is held back. */
void sample_feed_pass_on(struct analysis *analysis, int64_t now_ns, bool is_last);
/* For a request that all frames be judged: whether to put it off for a round, since the latest samples are on their
 * way. That lasts for 40 ms at most. */
bool sample_feed_needs_time(void);
