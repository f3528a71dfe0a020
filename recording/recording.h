/* Writes one run's folder; docs/formats.md describes the files. One thread, which may block on the disk. */
#pragma once

#include <time.h>

#include "core/census.h"
#include "core/spans.h"

#define RUN_NAME_BYTES 256

/* Strings are plain UTF-8, and empty where unknown. */
struct run_info {
	char game[RUN_NAME_BYTES];
	char app[RUN_NAME_BYTES];
	char engine[RUN_NAME_BYTES];
	char gpu[RUN_NAME_BYTES];
	char driver[RUN_NAME_BYTES];
	int32_t pid;
	time_t started;
};

struct recording;

/* Makes the folder and writes the `start` event. With an empty output_dir, makes none. `notify_path` is the value of
 * RECORDING_NOTIFY_VARIABLE, or NULL. A failure, here or later, logs one line and ends the writing. Every function
 * below accepts the NULL that this may return. */
struct recording *recording_create(const char *output_dir, const char *notify_path, const struct run_info *run);
void recording_destroy(struct recording *recording);

/* Set by `culprit run`: a file through which it learns of the runs that its command made. */
#define RECORDING_NOTIFY_VARIABLE "CULPRIT_NOTIFY_FILE"

/* Each has reached the kernel when it returns. */
void recording_add_slow(struct recording *recording, const struct slow_frame *slow);
void recording_add_window(struct recording *recording, const struct window *window);
void recording_add_message(struct recording *recording, int64_t t_ns, const char *text);
/* A summary with REASON_RECOVERED comes about once a second. It is no event: it replaces the one before. */
void recording_add_summary(struct recording *recording, const struct summary *summary);
