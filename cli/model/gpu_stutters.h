/* Finds which GPU zones grew in a run's `gpu` stutters. The struct starts zeroed. */
#pragma once

#include <jansson.h>

#include "base/text.h"
#include "core/zones/zones.h"

#define GPU_STUTTERS_KEPT 3

struct gpu_stutters {
	json_t *worst[GPU_STUTTERS_KEPT]; /* `slow` events that have zones, longest first; NULL after the last. */
	/* The zones whose growth explains a good part of a stutter, with the time that those stutters lost. */
	struct {
		char name[ZONE_NAME_BYTES];
		uint64_t count;
		double lost_ms;
	} blamed[ZONES_MAX];
	size_t blamed_count;
};

/* `event` is a `slow` event whose cause is `gpu`. */
void gpu_stutters_add(struct gpu_stutters *stutters, json_t *event);
void gpu_stutters_finish(struct gpu_stutters *stutters);
/* Adds a sentence and a space that name the zone most to blame. Adds nothing if no zone was blamed. */
void gpu_stutters_add_blame(struct text *text, const struct gpu_stutters *stutters);
