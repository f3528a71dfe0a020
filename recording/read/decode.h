/* Events back into findings. Strings are made plain. A figure that is missing, of the wrong type or beyond belief is
 * ABSENT (or NAN), and such a count is 0. A cause that this version does not know counts as `unattributed`. */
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
/* A reason that this version does not know is REASON_RECOVERED: all that it tells is that the run may have gone on. */
void decode_summary(const json_t *event, struct summary *summary);
/* One of the `places` of a `map` event. */
void decode_place(const json_t *object, struct place *place);
/* Empty, or 0, where the field is missing or makes no sense. The string is as the file has it, and so untrusted. */
const char *decode_string(const json_t *object, const char *key);
uint64_t decode_count(const json_t *object, const char *key);
bool decode_is(const json_t *object, const char *key, const char *word);
bool event_is(const json_t *event, const char *type);
/* Returns 0 if the field is missing or is not an integer. */
json_int_t decode_integer(const json_t *object, const char *key);
/* Any number; NAN where there is none. */
double decode_real(const json_t *object, const char *key);
/* Any number; 0 where there is none. */
double decode_number(const json_t *object, const char *key);
/* A time, size or count as a real number; NAN where it is missing or makes no sense. */
double decode_amount(const json_t *object, const char *key);
/* Adds an object of {cause: ms} to the parts. */
void decode_parts(json_t *object, struct parts *parts);
/* The mean delay comes as that of one batch. */
void decode_gpu_idle(const json_t *object, struct gpu_idle *idle);
/* The `t` of any event; 0 if it has none. */
int64_t decode_time_ns(const json_t *event);
