/* What the game reports through culprit.h, on its way to the analyzer. */
#pragma once

#include "base/units.h"

#define NOTE_TEXT_BYTES 208
/* The most threads that can have zones at one time. */
#define ZONE_THREADS_MAX 256

enum note_kind {
	NOTE_SEGMENT,
	NOTE_SCENE,
	NOTE_MESSAGE,
	NOTE_ZONE, /* Sent when it closes. */
	NOTE_MARK,
	NOTE_ZONE_OPEN, /* Sent once for a zone that is still open, before any note from inside it. It has no length. */
};

/* A thread's running totals at some moment. They wrap. */
struct thread_meters {
	int64_t cpu_ns;
	uint64_t allocated_bytes;
	uint32_t allocations, messages;
};

struct note {
	enum note_kind kind;
	int32_t tid;
	int64_t at_ns;              /* On the monotonic clock. For a zone, its end. */
	int64_t length_ns;          /* Of a zone or a mark. */
	uint64_t count, bytes;      /* Of a mark. */
	char text[NOTE_TEXT_BYTES]; /* As the game gave it: terminated, and untrusted. */
	struct {
		uint32_t depth;   /* From 0, and under ZONE_DEPTH_MAX. */
		uint32_t dropped; /* The thread's zones that were lost since its last note. */
		struct thread_meters at_start, at_end;
	} zone;
};
