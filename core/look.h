/* What the thread watch reports of one thread at one moment. */
#pragma once

#include "base/units.h"
#include "core/cause.h"
#include "core/work.h"

/* What a thread can be doing: any cause, or one of these, which become causes only when a frame is judged. */
enum {
	ACTIVITY_SUBMIT_BLOCKED = CAUSE_COUNT, /* Off the processor inside a submit: `gpu` while the GPU is busy. */
	ACTIVITY_COUNT,
};

struct look {
	int32_t tid;
	int64_t at_ns;
	int64_t cpu_ns;   /* The thread's CPU clock; ABSENT once the thread has ended. */
	const char *name; /* Plain text; NULL if it is as before. */
};
