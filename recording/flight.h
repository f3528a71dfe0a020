/* Reads and writes flight.bin, a ring buffer of the latest frames. docs/formats.md gives its layout. */
#pragma once

#include "core/findings.h"
#include "recording/write/outfile.h"

#define FLIGHT_FRAMES_MAX 8192
#define FLIGHT_SPAN_NS (30 * NS_PER_S)

/* Reads the frames that ended within FLIGHT_SPAN_NS of the last frame, oldest first, and returns their number. `frames`
 * must have room for FLIGHT_FRAMES_MAX. Damaged records are skipped, so the frame numbers may have gaps. If there are
 * no frames, adds a sentence to `problem`. */
size_t flight_read(const char *path, struct frame_record *frames, struct text *problem);

/* The writing side. Failures leave their reason in errno. */
struct flight {
	struct outfile file;
	uint64_t first_frame; /* The number of the frame in slot 0. */
	uint64_t slots_used;
};

/* Makes FLIGHT_FILE in the folder. The caller closes `flight->file`, also after a failure. */
bool flight_create(struct flight *flight, int folder);
/* flight_reserve allocates disk space for the whole ring. flight_trim frees the unused part. */
void flight_reserve(const struct flight *flight);
void flight_trim(const struct flight *flight);
/* A frame that was added before is replaced. */
bool flight_add(struct flight *flight, const struct frame_record *frames, size_t count);
/* Like flight_read, for the file that is being written. */
size_t flight_read_back(const struct flight *flight, struct frame_record *frames);
