/* Carries samples from the profiler through the analysis to the writer. Analyzer thread only. Never waits. */
#pragma once

#include "core/observe.h"
#include "os/threads/watch.h"
#include "session/workers/profiler.h"
#include "session/writer/writer.h"

/* Starts zeroed. */
struct sample_feed {
	struct writer *writer;
	struct profiler *profiler;
	struct sampling sampling; /* All zeros while sampling is off. */
	size_t batch_count;
	/* Room for all the zones, which must never be dropped, and as much again. */
	struct sample_event batch[2 * ZONES_MAX];
};

/* Call for each sample event of the analysis. */
void sample_feed_add(struct sample_feed *feed, const struct sample_event *event);
/* Call before each round's thread samples. Applies the options, and gives the analysis the samples so far. */
void sample_feed_take(struct sample_feed *feed, struct analysis *analysis, struct watch *watch,
                      const struct config *config);
/* Call after each round. With `is_last`, no sample is held back. */
void sample_feed_pass_on(struct sample_feed *feed, struct analysis *analysis, int64_t now_ns, bool is_last);
/* Returns whether a request that all frames be judged must wait a round for the latest samples. A request waits at most
 * 40 ms after `sent_ns`. */
bool sample_feed_needs_time(struct sample_feed *feed, int64_t sent_ns);
