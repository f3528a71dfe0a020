/* One RUN, loaded: all that a report, a page, a trace or a comparison is made from. */
#pragma once

#include "cli/model/run_summary.h"
#include "recording/import/series.h"

/* In seconds, as a recording's events count them. Either end may be infinite. */
struct range {
	double from_s, to_s;
};

struct loaded_run {
	char label[2 * LABEL_BYTES]; /* Short and plain: "quake 2025-03-09_21-04-33", or a log's file name. */
	char path[PATH_MAX];         /* The recording, the capture or the log. */
	char folder[PATH_MAX];       /* The same if it is a recording's or a capture's folder; else empty. */
	struct range range;
	/* What `report --json` prints (docs/command.md), less `slow`: those may be millions, so loaded_run_each_slow gives
	 * them one at a time. Its strings are untrusted. */
	json_t *report;
	struct series series; /* Cropped to the range. The count is 0 if the run has no frames. */
	struct run_summary *summary;
	char events[PATH_MAX]; /* For reader_create: its own recording, or that of a capture. Empty if there is none. */
	bool is_range;         /* The user gave one, so every frame in it counts as play. */
	bool is_part;          /* The figures are those of the series, and not of the run's own summary. */
	/* The run's samples (cli/profile/profile.h), where the command has opened them and lent them here; else NULL. */
	struct profile *profile;
};

/* Visits each `slow` event in the range, as recorded; for a frame log they are made from its frames. An event lives
 * until the visit ends, and may be changed. False if the recording can no longer be read. */
bool loaded_run_each_slow(const struct loaded_run *loaded, void (*visit)(json_t *event, void *context), void *context);
