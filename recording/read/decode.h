/* Decodes JSON events into the core's structs. Copied strings are made plain. A missing or invalid figure becomes
 * ABSENT or NAN, and a missing or invalid count becomes 0. An unknown cause counts as `unattributed`. */
#pragma once

#include <jansson.h>

#include "recording/write/recording.h"

/* Loops over a JSON array, which may be NULL, and declares `item`. The array is evaluated on each pass. */
#define JSON_EACH(item, array) \
	for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0) \
		for (json_t * (item); ((item) = json_array_get(array, item##_index)); item##_index++)

/* `started` is 0 if it is unknown. */
void decode_start(const json_t *event, struct run_info *run);
void decode_slow(const json_t *event, struct slow_frame *slow);
void decode_episode(const json_t *event, struct episode *episode);
/* An unknown reason becomes REASON_RECOVERED, which says only that the run may have continued. */
void decode_summary(const json_t *event, struct summary *summary);
/* Decodes one of the `places` of a `map` event. */
void decode_place(const json_t *object, struct place *place);
/* These return "" or 0 if the field is missing or invalid. The string is not made plain, so it is untrusted. */
const char *decode_string(const json_t *object, const char *key);
uint64_t decode_count(const json_t *object, const char *key);
bool decode_is(const json_t *object, const char *key, const char *word);
bool event_is(const json_t *event, const char *type);
/* Returns 0 if the field is missing or is not an integer. */
json_int_t decode_integer(const json_t *object, const char *key);
/* Returns NAN if the field is not a number. */
double decode_real(const json_t *object, const char *key);
/* Returns 0 if the field is not a number. */
double decode_number(const json_t *object, const char *key);
/* For a time, size or count. Returns NAN if the field is missing, negative or too large. */
double decode_amount(const json_t *object, const char *key);
/* Adds an object of {cause: ms} to the parts. */
void decode_parts(json_t *object, struct parts *parts);
/* The file has only the mean start delay, so `idle` gets one batch with that delay. */
void decode_gpu_idle(const json_t *object, struct gpu_idle *idle);
/* Returns the event's `t`, or 0 if it has none. */
int64_t decode_time_ns(const json_t *event);
