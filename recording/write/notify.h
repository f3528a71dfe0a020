/* A run's slot in the file that tells `culprit run` about the run. A failure logs one line and closes the file. */
#pragma once

#include "recording/run_info.h"
#include "recording/write/outfile.h"

struct notify {
	struct outfile file;
	int64_t slot_offset;
};

/* The caller closes `notify->file`. */
void notify_open(struct notify *notify, const char *path, const struct run_info *run);
/* These two do nothing if the file is closed. */
void notify_set_folder(struct notify *notify, const char *folder);
void notify_update(struct notify *notify, const struct text *summary_json);

/* Adds a slot that says why a program is excluded. Logs nothing, even on failure. */
void notify_left_alone(const char *path, const char *program, const char *reason);
