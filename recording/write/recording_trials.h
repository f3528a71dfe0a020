/* Records A/B runs and changes to the placement of threads. Called only on the thread that owns the recording. */
#pragma once

#include "base/text.h"
#include "core/stats/ab.h"
#include "recording/write/recording.h"

#define AB_OPTIONS_BYTES 2304

enum ab_event_kind {
	AB_EVENT_START,
	AB_EVENT_BLOCK,
	AB_EVENT_RESULT, /* An interim result. */
	AB_EVENT_END,
};

struct ab_event {
	enum ab_event_kind kind;
	int64_t t_ns;
	uint64_t trial; /* Numbered from 1. */
	int64_t block_ns;
	size_t option_count;
	char options[2][AB_OPTIONS_BYTES]; /* The options of A and of B: "mode=off, switch.fog=off". */
	struct ab_block block;             /* Set only with AB_EVENT_BLOCK. */
	struct ab_result result;
	char caveats[512]; /* Sentences, each after a space. */
};

struct placement_event {
	int64_t t_ns;
	char text[1024];
};

void recording_add_ab(struct recording *recording, const struct ab_event *event);
void recording_add_placement(struct recording *recording, const struct placement_event *event);

/* "60.1 fps, 16.64 ms a frame, 1% low 48.0 fps, 3 stutters in 2,160 frames". Needs a frame or more. */
void log_text_ab_figures(struct text *text, const struct ab_figures *figures);
