/* Private to the sample store. sample_store.c takes input and explains slow frames. sample_store_out.c emits
 * records. */
#pragma once

#include "base/macros.h"
#include "core/profile/sample_store.h"
#include "core/profile/thread_stack_log.h"

/* After this long, a frame has been judged, and so have the frames whose windows could include it. */
#define HOLD_NS (500 * NS_PER_MS)

struct known_frame {
	uint64_t number;
	struct interval span;
	int64_t window_start_ns;
	bool is_slow;
	bool feeds_baseline; /* The frame is ordinary, and is not in a later slow frame's window. */
};

struct sample_store {
	struct sample_listener listener;
	const int64_t *origin_ns;
	int64_t period_ns;       /* 0 while it is stopped. */
	int64_t sampled_from_ns; /* 0 until it is known. */
	int64_t complete_ns, emitted_until_ns, flushed_ns;
	uint64_t lost;
	uint32_t learnt_frames, zones_emitted;
	ARRAY_OF(struct thread_stack_log) stack_logs; /* By thread id. */
	ARRAY_OF(struct known_frame) frames;
	size_t frames_emitted;
	struct sampled_frames open_run;
	struct stack_growth growth;
};

static inline bool store_is_on(const struct sample_store *store)
{
	return store && store->period_ns;
}

static inline void store_emit(const struct sample_store *store, const struct sample_event *event)
{
	store->listener.emit(store->listener.context, event);
}

static inline int64_t store_t_of(const struct sample_store *store, int64_t at_ns)
{
	return *store->origin_ns ? MAX(at_ns - *store->origin_ns, 0) : 0;
}

/* Adds a log if the thread is new. The pointer is valid until the next call. Returns NULL if there is no room. */
struct thread_stack_log *store_get_stack_log(struct sample_store *store, int32_t tid, int64_t at_ns);
void store_drop_stack_logs(struct sample_store *store);
/* Returns the stack in which the lock's holder spent most of the wait, up to `until_ns`. */
struct grown_stack store_find_holder_stack(struct sample_store *store, const struct stack_entry *wait,
                                           int64_t until_ns);
