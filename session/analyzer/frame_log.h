/* Hands frames to the writer in batches: all for the flight recorder, and the recorded ones for frames.csv. The
 * analyzer's. Starts zeroed. Times count from the first present. */
#pragma once

#include "core/analysis.h"
#include "session/writer/writer.h"

#define FRAME_LOG_BATCH 128
/* A recording's first frames wait for the first reading of the sensors, so that each column is filled from the top. */
#define FRAME_LOG_HELD_MAX 2048

struct frame_log {
	struct writer *writer;
	/* Frames that end in here are recorded. It outlasts the recording, since frames are judged late. */
	struct interval recorded, recorded_before;
	bool is_requested;
	bool awaits_sensors;
	bool has_slow; /* Among the frames that wait for the flight recorder. */
	int64_t sent_t_ns;
	/* The numbers of the last frame that was judged, that was judged slow, and that the flight recorder was given. */
	uint64_t last_judged, last_slow, last_given;
	size_t flight_count, row_count;
	struct frame_record flight[FRAME_LOG_BATCH], rows[FRAME_LOG_HELD_MAX];
};

/* After the options' delay, and for their length. Nothing happens if it is asked for already. */
void frame_log_start(struct frame_log *log, const struct config *config, int64_t t_ns);
void frame_log_stop(struct frame_log *log, int64_t t_ns);
/* Also for a moment after the recording, while its last frames are judged. */
bool frame_log_wants_sensors(const struct frame_log *log, int64_t t_ns);
/* Fills the gaps in the frames that wait for them, and lets those go. */
void frame_log_give_sensors(struct frame_log *log, const struct sensors *sensors);

void frame_log_add(struct frame_log *log, const struct frame_record *record);
/* Sends the batches if they are due, or if `at_once`, with the frames that are still to be judged. Ends a recording
 * whose time is up. */
void frame_log_update(struct frame_log *log, struct analysis *analysis, int64_t t_ns, bool at_once);
