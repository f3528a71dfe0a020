/* One thread's recent call stacks: its running samples, its waits and its zones. Starts zeroed. */
#pragma once

#include "core/blame/thread_state.h"
#include "core/profile/stack_growth.h"

#define WAIT_IS_OPEN INT64_MAX
/* Over ten seconds at the default rate. Only a game's first frames are judged so late. */
#define STACK_ENTRIES_MAX 16384
#define USUAL_ENTRIES_MAX 1024

/* A sample of the running thread, or a wait. */
struct stack_entry {
	int64_t end_ns; /* A sample's moment. */
	int64_t length_ns;
	uint32_t stack;
	enum cause doing;
	union {
		uint32_t events[CPU_EVENT_COUNT];
		struct {
			int64_t start_ns, seen_ns;
			int32_t holder;
			bool is_holder_placed;
			uint32_t holder_stack;
		} wait;
	};
};

struct stack_entries {
	ARRAY_OF(struct stack_entry) all; /* In order. */
	size_t emitted; /* This many entries have been emitted, and are kept in case a slow frame needs them. */
};

struct usual_entry {
	uint32_t stack;
	enum cause doing;
	float ns;
	uint32_t learnt_frames; /* The count of learnt frames when the entry was added. */
};

struct logged_self_span {
	struct interval span;
	uint32_t zone;
};

struct thread_stack_log {
	int32_t tid;
	bool has_ended, is_name_emitted;
	int64_t last_seen_ns;
	char name[THREAD_NAME_BYTES];
	struct stack_entries running, waits;
	ARRAY_OF(struct logged_self_span) self_spans;
	/* The latest entries from ordinary frames, and the count of learnt frames from which they are complete. */
	ARRAY_OF(struct usual_entry) usual;
	uint32_t usual_from_frames;
};

void stack_log_finish(struct thread_stack_log *stack_log);

/* Begins and ends waits. Call after `state` has advanced to the sample, with the previous sample's time and CPU
 * clock. */
void stack_log_add_thread_sample(struct thread_stack_log *stack_log, const struct thread_state *state,
                                 const struct thread_sample *thread_sample, int64_t before_ns, int64_t cpu_before_ns);
void stack_log_end_wait(struct thread_stack_log *stack_log, int64_t at_ns);
/* Returns false if the sample is lost. A blocked thread's sample gives its stack to the wait that it was taken in. */
bool stack_log_add_sample(struct thread_stack_log *stack_log, const struct sample *sample);
void stack_log_add_self_span(struct thread_stack_log *stack_log, uint32_t zone, struct interval span);
void stack_log_learn(struct thread_stack_log *stack_log, const struct stack_entry *entry, uint32_t learnt_frames);
/* Drops the self spans before the first time, and the emitted entries before the second. */
void stack_log_forget(struct thread_stack_log *stack_log, int64_t spans_before_ns, int64_t entries_before_ns);

/* Returns 0 if the thread was in no zone. */
uint32_t stack_log_zone_at(const struct thread_stack_log *stack_log, int64_t at_ns);
/* Returns the mean time that a running sample stands for, which may exceed the period. Returns 0 if it is unknown. */
float stack_log_usual_sample_ns(const struct thread_stack_log *stack_log);
/* The first adds the set's stacks in the stretch to `growth`. The second subtracts those of `frames` ordinary
 * frames. */
void stack_log_weigh(const struct thread_stack_log *stack_log, struct interval stretch, uint32_t set,
                     struct stack_growth *growth);
void stack_log_weigh_usual(const struct thread_stack_log *stack_log, size_t frames, uint32_t learnt_frames,
                           uint32_t set, struct stack_growth *growth);
