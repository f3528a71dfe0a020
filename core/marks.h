/* Gathers a frame's work marks. */
#pragma once

#include "core/evidence.h"

/* What the kernel counted for the thread in the span, which its timeline must reach. */
struct call_sums marks_from_counts(const struct history *thread, const struct kernel_counts *counts,
                                   struct interval span);

/* `awaited` is a thread that the frame waited for, whose work then counts as blocking; it may be NULL. */
void marks_gather(const struct evidence *evidence, const struct history *awaited, struct work *work);
