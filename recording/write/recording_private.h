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

	/* These grow, and pause or end together. */
	struct journal journal;
	struct outfile csv;
	int64_t updated_t_ns, gap_t_ns, retry_t_ns;
	enum recording_state state;
	bool logged_full_disk;

	bool is_kept;
	_Atomic bool is_deleted;

	/* These are overwritten within space that was set aside, and so go on when the disk is full. */
	struct flight flight;
	struct outfile recovered, zones;
	bool logged_overwrite_failure;

	char checkpoint[EVENT_BYTES / 2]; /* Members for the next recovered summary, after a comma; or empty. */

	struct samples_writer *samples;
	bool has_begun_samples;

	struct outfile observations; /* A failure ends it, since a replay cannot go on after a gap. */

	char *zones_event; /* EVENT_LINE_BYTES_MAX, from the first zones on. */

	_Atomic int captures;
	bool ended; /* The summary of an exit or a crash has come. */
	bool exited;
	/* The latest of each that came when the journal took no more routine. They are written at the end. */
	bool has_deferred_map, has_deferred_ranking;
	struct stutter_map map;
	struct resource_ranking ranking;
};

/* Makes the folder and its first files, or leaves nothing, with the reason in errno. */
bool recording_begin_folder(struct recording *recording);
void recording_close_files(struct recording *recording);
/* With the reason in errno. */
void recording_log_failure(const char *action, const char *consequence, const char *path);
/* Pauses the growth or ends it, by the reason in errno. */
void recording_stop_growth(struct recording *recording);

/* These two accept NULL. */
bool recording_has_folder(const struct recording *recording);
/* The journal, with an empty entry to fill and commit; NULL if it takes nothing of this tier. */
struct journal *recording_begin_entry(struct recording *recording, enum journal_tier tier);
bool recording_commit_entry(struct recording *recording, int64_t t_ns);
/* Says once that it failed. A file system that copies on write needs room even to overwrite, and the next attempt may
 * find some. */
void recording_overwrite_failed(struct recording *recording);
