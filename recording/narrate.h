/* Findings as the sentences of log.txt. Each adds a time stamp and one or more lines, with no newline after the last.
 */
#pragma once

#include "base/text.h"
#include "recording/recording.h"

void narrate_start(struct text *text, const struct run_info *run);
void narrate_slow(struct text *text, const struct slow_frame *slow);
void narrate_window(struct text *text, const struct window *window);
void narrate_message(struct text *text, int64_t t_ns, const char *message);
void narrate_summary(struct text *text, const struct summary *summary);
