/* Carries samples from the profiler through the analysis to the writer. The analyzer's; nothing here waits. */
#pragma once

#include "core/observe.h"
#include "os/threads/watch.h"
#include "session/workers/profiler.h"
#include "session/writer/writer.h"

/* Starts zeroed. */
struct sample_feed {
	struct writer *writer;
	struct profiler *profiler;
	struct sampling sampling; /* All zeros while it is off. */
	size_t batch_count;
	/* Room for all the zones, which must never be dropped, and as much again. */
	struct sample_event batch[2 * ZONES_MAX];
};

/* For each of the analysis's sample events. */
void sample_feed_add(struct sample_feed *feed, const struct sample_event *event);
/* Before each round's thread samples: follows the options, and gives the analysis the samples so far. */
void sample_feed_take(struct sample_feed *feed, struct analysis *analysis, struct watch *watch,
                      const struct config *config);
/* After the round. When the game is leaving, nothing is held back. */
void sample_feed_pass_on(struct sample_feed *feed, struct analysis *analysis, int64_t now_ns, bool is_last);
/* For a request, sent at that time, that all frames be judged: whether to put it off for a round, since the latest
 * samples are on their way. That lasts for 40 ms at most. */
bool sample_feed_needs_time(struct sample_feed *feed, int64_t sent_ns);
