/* Writes the events of a trace as they come. Names are untrusted, and are redacted and made plain here. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* The format's processes, which Perfetto shows as groups of tracks. */
enum trace_group {
	GROUP_RUN = 1,
	GROUP_THREADS,
	GROUP_GPU,
};

/* Tracks other than threads have ids from here on, above any tid that Linux gives. */
#define TRACK_ID_FIRST 5000000

struct track {
	enum trace_group group;
	int32_t id;
};

/* Converts to microseconds. The result is never negative, since Perfetto drops such events. */
int64_t trace_us(double seconds);

void trace_begin(FILE *stream, const char *game);
void trace_end(FILE *stream);
void trace_name_track(FILE *stream, struct track track, const char *name);

/* `arguments` may be NULL. */
void trace_slice(FILE *stream, struct track track, const char *name, int64_t from_us, int64_t to_us,
                 const json_t *arguments);
/* For a slice that partly overlaps another, which a thread's track cannot show. `id` must be unique. */
void trace_async_slice(FILE *stream, struct track track, const char *name, int64_t from_us, int64_t to_us, uint64_t id);
void trace_instant(FILE *stream, struct track track, const char *name, int64_t at_us, const json_t *arguments);
/* Writes one value on a counter's track, to `digits` significant digits. */
void trace_reading(FILE *stream, enum trace_group group, const char *name, const char *unit, int64_t at_us,
                   double value, int digits);

/* These are called millions of times, so they escape nothing. `name` must be a constant. */
void trace_frame(FILE *stream, struct track track, uint64_t number, int64_t from_us, int64_t to_us);
void trace_counter(FILE *stream, const char *name, int64_t at_us, int64_t value_us);
