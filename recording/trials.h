/* What a recording is told of A/B runs and of the placement of threads. For the thread that owns the recording. */
#pragma once

#include "base/text.h"
#include "core/ab.h"
#include "recording/recording.h"

#define AB_OPTIONS_BYTES 2304

enum ab_news_kind {
	AB_NEWS_START,
	AB_NEWS_BLOCK,
	AB_NEWS_RESULT, /* So far. */
	AB_NEWS_END,
};

struct ab_news {
	enum ab_news_kind kind;
	int64_t t_ns;
	uint64_t trial; /* From 1. */
	int64_t block_ns;
	size_t option_count;
	char options[2][AB_OPTIONS_BYTES]; /* Of A and of B: "mode=off, switch.fog=off". */
	struct ab_block block;             /* With AB_NEWS_BLOCK. */
	struct ab_result result;
	char caveats[512]; /* Sentences, each after a space. */
};

struct placement_news {
	int64_t t_ns;
	char text[1024];
};

void recording_add_ab(struct recording *recording, const struct ab_news *news);
void recording_add_placement(struct recording *recording, const struct placement_news *news);

/* "60.1 fps, 16.64 ms a frame, 1% low 48.0 fps, 3 stutters in 2,160 frames". Needs a frame or more. */
void narrate_ab_figures(struct text *text, const struct ab_figures *figures);
