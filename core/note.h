/* What the game tells through culprit.h, on its way to the analyst. */
#pragma once

#include "base/units.h"

#define NOTE_TEXT_BYTES 208

enum note_kind {
	NOTE_SEGMENT,
	NOTE_SCENE,
	NOTE_MESSAGE,
	NOTE_ZONE, /* Sent when it closes. */
	NOTE_MARK,
};

struct note {
	enum note_kind kind;
	int32_t tid;
	int64_t at_ns;              /* On the monotonic clock. For a zone, its end. */
	int64_t length_ns;          /* Of a zone or a mark. */
	uint64_t count, bytes;      /* Of a mark. */
	char text[NOTE_TEXT_BYTES]; /* As the game gave it: terminated, and untrusted. */
};
