/* Findings as the events of events.jsonl. Each adds one JSON object, with no newline, to an empty text. */
#pragma once

#include "base/text.h"
#include "recording/recording.h"

void encode_start(struct text *json, const struct run_info *run);
void encode_slow(struct text *json, const struct slow_frame *slow);
void encode_window(struct text *json, const struct window *window);
void encode_message(struct text *json, int64_t t_ns, const char *message);
void encode_summary(struct text *json, const struct summary *summary);
