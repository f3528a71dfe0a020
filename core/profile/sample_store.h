/* Holds the profiler's samples until their frames and zones are known, builds waits from samples of blocked threads,
 * and finds the stack that grew in a slow frame. Functions do nothing if the store is NULL or stopped. */
#pragma once

#include "core/blame/evidence.h"
#include "core/findings.h"
#include "core/profile/sample_event.h"
#include "core/zones/zone_tree.h"

struct sample_store;

struct sample_listener {
	void *context;
	void (*emit)(void *context, const struct sample_event *event);
};

/* `origin_ns` points to the time of the first present, or to 0 before it. NULL if out of memory. */
struct sample_store *sample_store_create(const struct sample_listener *listener, const struct stack_table *stacks,
                                         const int64_t *origin_ns);
void sample_store_destroy(struct sample_store *store);

void sample_store_start(struct sample_store *store, int64_t period_ns);
/* Ends all waits, emits everything, and frees the held samples. */
void sample_store_stop(struct sample_store *store, int64_t at_ns);

void sample_store_add(struct sample_store *store, const struct sample *sample);
void sample_store_complete(struct sample_store *store, int64_t until_ns);
/* Returns true if no more samples will come from before the time. */
bool sample_store_is_complete(const struct sample_store *store, int64_t until_ns);
/* As stack_log_add_thread_sample. */
void sample_store_add_thread_sample(struct sample_store *store, const struct thread_state *state,
                                    const struct thread_sample *thread_sample, int64_t before_ns,
                                    int64_t cpu_before_ns);
/* Adds a thread's time in one innermost zone. Each thread's spans must come in order. */
void sample_store_add_self_span(struct sample_store *store, const struct zone_tree *tree, int32_t tid, uint32_t zone,
                                struct interval span);
/* For every frame, in order. A slow one is given its stack and function, if any grew enough. */
void sample_store_add_frame(struct sample_store *store, const struct evidence *evidence, bool is_ordinary,
                            struct slow_frame *slow);

/* Call in every round. Emits records that are half a second old, or of any age with `all`. The first frame not yet
 * added starts at `unjudged_ns`. If that frame `has_ended`, its samples wait until it is added. */
void sample_store_flush(struct sample_store *store, int64_t now_ns, int64_t unjudged_ns, bool has_ended, bool all);
