/* The inside of a recording, for the files that implement recording.h. */
#pragma once

#include "recording/flight.h"
#include "recording/samples.h"
#include "recording/write/journal.h"
#include "recording/write/notify.h"
#include "recording/write/recording.h"

struct recording {
	struct run_info run;
	char path[PATH_MAX], output_path[PATH_MAX];
	int output_dir, folder; /* -1 if the run has no folder. */
	struct outfile prune_mark;
	struct notify notify;

	/* These files are appended to. They pause or end together. */
	struct journal journal;
	struct outfile csv;
	int64_t updated_t_ns, gap_t_ns, retry_t_ns;
	enum recording_state state;
	bool logged_full_disk;

	bool is_kept;
	_Atomic bool is_deleted;

	/* These files are overwritten within reserved space, so they are still updated when the disk is full. */
	struct flight flight;
	struct outfile recovered, zones;
	bool logged_overwrite_failure;

	char checkpoint[EVENT_BYTES / 2]; /* JSON members for the next recovered summary, or empty. */

	struct samples_writer *samples;
	bool has_begun_samples;

	struct outfile observations; /* A failure ends it, since a replay cannot go on after a gap. */

	char *zones_event; /* A buffer of EVENT_LINE_BYTES_MAX, allocated when first needed. */

	_Atomic int captures;
	bool ended; /* The summary of an exit or a crash has come. */
	bool exited;
	/* The latest map and ranking that the journal did not accept. They are written at the end of the run. */
	bool has_deferred_map, has_deferred_ranking;
	struct stutter_map map;
	struct resource_ranking ranking;
};

/* Makes the folder and its first files. On failure, leaves nothing behind and sets errno. */
bool recording_begin_folder(struct recording *recording);
void recording_close_files(struct recording *recording);
/* Logs a failure, with the reason from errno. */
void recording_log_failure(const char *action, const char *consequence, const char *path);
/* Call this after a failed append. It pauses the recording if errno means a full disk, and otherwise ends it. */
void recording_stop_growth(struct recording *recording);

/* These two accept NULL. */
bool recording_has_folder(const struct recording *recording);
/* Returns the journal with an empty entry to fill and commit, or NULL if the journal does not accept this tier. */
struct journal *recording_begin_entry(struct recording *recording, enum journal_tier tier);
bool recording_commit_entry(struct recording *recording, int64_t t_ns);
/* Logs a failed overwrite once. Later overwrites are still tried, since a copy-on-write file system needs free space
 * even to overwrite, and may have some by then. */
void recording_overwrite_failed(struct recording *recording);
