/* A loaded recording, capture or frame log. Reports, pages, traces and comparisons are all made from it. */
#pragma once

#include "cli/model/run_summary.h"
#include "recording/import/series.h"

/* Seconds on the clock of a recording's events. Either end may be infinite. */
struct range {
	double from_s, to_s;
};

struct loaded_run {
	char label[2 * LABEL_BYTES]; /* Short and plain: "quake 2025-03-09_21-04-33", or a log's file name. */
	char path[PATH_MAX];         /* The recording, the capture or the log. */
	char folder[PATH_MAX];       /* Equal to `path` for a folder, or the folder of an events.jsonl. Otherwise empty. */
	struct range range;
	/* What `report --json` prints (docs/command.md), without `slow`. There may be millions of slow events, so
	 * loaded_run_each_slow reads them one at a time. The report's strings are untrusted. */
	json_t *report;
	struct series series; /* Cropped to the range. The count is 0 if the run has no frames. */
	struct run_summary *summary;
	char events[PATH_MAX]; /* The recording that has the events, for reader_create. Empty if there is none. */
	bool is_range;         /* The user gave a range, so every frame in it counts as play. */
	bool is_part;          /* The figures come from `series`, not from the run's own summary. */
	/* The run's samples (cli/profile/profile.h), or NULL. The command opens and closes them. */
	struct profile *profile;
};

/* Calls `visit` for each `slow` event in the range. For a frame log, the events are made from its frames. `visit` may
 * change the event, which is valid only during the call. Returns false if the recording can no longer be read. */
bool loaded_run_each_slow(const struct loaded_run *loaded, void (*visit)(json_t *event, void *context), void *context);
