/* The histories of all the game's threads. Starts zeroed. */
#pragma once

#include "core/blame/thread_state.h"

struct threads {
	struct thread_state **all; /* By thread id. */
	size_t count, capacity;
};

void threads_finish(struct threads *threads);

/* NULL if there is none. */
struct thread_state *threads_find(const struct threads *threads, int32_t tid);
/* Adds it if it is new; NULL if out of memory. */
struct thread_state *threads_get(struct threads *threads, int32_t tid);
/* Keeps what habits have yet to be learnt from. Also drops the threads that had ended by the second time. */
void threads_forget_before(struct threads *threads, int64_t at_ns, int64_t ended_before_ns);
