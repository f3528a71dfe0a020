/* The value of `fps_limit`: one limit, a cycle for the hotkey ("60+90+0"), or the sides of an A/B run ("60/90"). */
#pragma once

#include "base/text.h"

#define FPS_LIMITS_MAX 8
#define FPS_LIMIT_LOWEST 1.0
#define FPS_LIMIT_HIGHEST 10000.0

/* All zeros is no limit. It has no padding, since options are compared by their bytes. */
struct fps_limits {
	double fps[FPS_LIMITS_MAX]; /* 0 is none. */
	uint16_t count;
	uint16_t is_ab; /* The two limits are those of A and B. */
	uint32_t at;    /* Which is in force: 0 as parsed, then moved by the hotkey or the A/B run. */
};

/* `limits` starts zeroed. Cuts `typed` up. Where there is more to say than what would be accepted, it goes in `why`. */
bool fps_limits_parse(char *typed, struct fps_limits *limits, struct text *why);
void fps_limits_describe(const struct fps_limits *limits, struct text *out);

/* 0 is none. */
double fps_limits_in_force(const struct fps_limits *limits);
/* Moves on in the cycle. A lone limit takes turns with none; an A/B run is left alone. */
void fps_limits_step(struct fps_limits *limits);
