/* Runs A/B trials on the options that ask for one, and tells the writer of them. The analyzer's. */
#pragma once

#include "core/analysis.h"

/* In every round, after the frames. It also keeps the placement in force, which a block must not begin without. */
void trials_update(const struct analysis *analysis, int64_t t_ns, bool is_unfocused);
void trials_add_frame(const struct judged_frame *frame);
/* Tells the last result, as the game leaves. */
void trials_end(int64_t t_ns);
