/* The flight recorder's file, a ring of the latest frames, both ways. docs/formats.md gives its layout. */
#pragma once

#include "core/findings.h"
#include "recording/write/outfile.h"

#define FLIGHT_FRAMES_MAX 8192
#define FLIGHT_SPAN_NS (30 * NS_PER_S)

/* Fills `frames`, which has room for FLIGHT_FRAMES_MAX, with those that ended within FLIGHT_SPAN_NS of the last one,
 * oldest first, and returns their number. Torn and senseless records are passed over, so frame numbers rise but may
 * have gaps. With no frames, adds a sentence to `problem`. */
size_t flight_read(const char *path, struct frame_record *frames, struct text *problem);

/* The writing side. Failures leave their reason in errno. */
struct flight {
	struct outfile file;
	uint64_t first_frame; /* Its number decides the slots of all frames. */
	uint64_t slots_used;
};

/* Makes FLIGHT_FILE in the folder. The caller closes `flight->file`, also after a failure. */
bool flight_create(struct flight *flight, int folder);
/* Sets the whole ring's disk space aside; and gives back what is unused. */
void flight_reserve(const struct flight *flight);
void flight_trim(const struct flight *flight);
/* A frame that was added before is replaced. */
bool flight_add(struct flight *flight, const struct frame_record *frames, size_t count);
/* As flight_read. */
size_t flight_read_back(const struct flight *flight, struct frame_record *frames);
