/* Gathers a frame's work marks: the count, size and time of each kind of work, on all threads. */
#pragma once

#include "core/blame/evidence.h"

/* Converts the kernel's counts for `span` into call sums. The thread's timeline must cover the span. */
struct call_sums work_marks_from_counts(const struct thread_state *thread, const struct kernel_counts *counts,
                                        struct interval span);

/* `awaited` is a thread that the frame waited for, whose work then counts as blocking; it may be NULL. */
void work_marks_gather(const struct evidence *evidence, const struct thread_state *awaited, struct work *work);
