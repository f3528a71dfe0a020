/* Gathers a frame's work marks. */
#pragma once

#include "core/blame/evidence.h"

/* What the kernel counted for the thread in the span, which its timeline must reach. */
struct call_sums work_marks_from_counts(const struct thread_state *thread, const struct kernel_counts *counts,
                                        struct interval span);

/* `awaited` is a thread that the frame waited for, whose work then counts as blocking; it may be NULL. */
void work_marks_gather(const struct evidence *evidence, const struct thread_state *awaited, struct work *work);
