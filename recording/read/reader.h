/* Reads a recording's events one at a time, in bounded memory. Not for the layer: it uses jansson and stdio.
 * Strings in the results are as the file has them, so they are untrusted. */
#pragma once

#include <jansson.h>

#include "base/text.h"
#include "recording/format.h"

/* Lines that were no events, a torn last one apart. */
struct damage {
	uint64_t lines;
	uint64_t first_line;
};

struct reader;

/* `path` is a run's folder, or its events file under any name. The caller owns the result. On failure, now (NULL) or
 * later, a sentence of plain text is added to `problem`, which must outlive the reader. */
struct reader *reader_create(const char *path, struct text *problem);
/* Accepts NULL. */
void reader_destroy(struct reader *reader);

/* The `start` event, which lives as long as the reader. */
json_t *reader_start(const struct reader *reader);
/* The next event, of whatever type, valid until the next call; NULL at the end or on failure. If the run has
 * not exited, the file's events are followed by those that were still open, and by its last slow frames. */
json_t *reader_next(struct reader *reader);
bool reader_failed(const struct reader *reader);
struct damage reader_damage(const struct reader *reader);

/* The latest summary of the whole run among the events read so far, which at their end may be the recovered one; NULL
 * if there is none. It lives until the reader moves on. */
json_t *reader_summary(const struct reader *reader);
/* The same for all of the recording, reading only its end where that is enough. Leaves the reader at the end. */
json_t *reader_seek_summary(struct reader *reader);

/* The latest `zones` event, among those read so far and the overwritten one; NULL if there is none. It lives until the
 * reader moves on. */
json_t *reader_zones(struct reader *reader);

/* For reading. NULL with errno set, which is EINVAL for anything but a regular file. */
FILE *reader_open_regular(const char *path);

/* Whichever of two summaries is later, the first if neither is. Either may be NULL. */
json_t *summary_later(json_t *first, json_t *second);
