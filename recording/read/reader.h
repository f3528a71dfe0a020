/* Reads a recording's events one at a time, in bounded memory. Not for the layer: it uses jansson and stdio.
 * Strings in the results are as the file has them, so they are untrusted. */
#pragma once

#include <jansson.h>

#include "base/text.h"
#include "recording/format.h"

/* The lines that could not be parsed as events. A truncated last line does not count. */
struct damage {
	uint64_t lines;
	uint64_t first_line;
};

struct reader;

/* `path` is a run's folder, or its events file under any name. Returns NULL on failure. Any failure, here or in a later
 * call, adds a plain sentence to `problem`, which must outlive the reader. */
struct reader *reader_create(const char *path, struct text *problem);
/* Accepts NULL. */
void reader_destroy(struct reader *reader);

/* The `start` event, which lives as long as the reader. */
json_t *reader_start(const struct reader *reader);
/* Returns the next event, valid until the next call, or NULL at the end or on failure. If the run has not exited, the
 * file's events are followed by the events that were still open and by the last slow frames. */
json_t *reader_next(struct reader *reader);
bool reader_failed(const struct reader *reader);
struct damage reader_damage(const struct reader *reader);

/* Returns the latest summary of the whole run read so far, or NULL. After the last event, this may be the recovered
 * summary. It is valid until the next reader_next. */
json_t *reader_summary(const struct reader *reader);
/* Returns the recording's last summary of the whole run, reading only the file's tail if possible. Leaves the reader at
 * the end. */
json_t *reader_seek_summary(struct reader *reader);

/* Returns the later of the last `zones` event read and zones.json, or NULL. It is valid until the next read. */
json_t *reader_zones(struct reader *reader);

/* Opens a file for reading. Returns NULL with errno set, to EINVAL if it is not a regular file. */
FILE *reader_open_regular(const char *path);

/* Returns the later summary, or `first` on a tie. A summary written at exit wins. Either may be NULL. */
json_t *summary_later(json_t *first, json_t *second);
