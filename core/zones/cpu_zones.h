/* The zones of culprit.h, of all threads in one tree. */
#pragma once

#include "core/blame/evidence.h"
#include "core/input/note.h"
#include "core/profile/sample_store.h"
#include "core/zones/zone_tree.h"

#define ZONE_SELF_SPANS_MAX 32768

/* A thread's time in one innermost zone. */
struct self_span {
	struct interval span;
	struct thread_meters used;
	int64_t call_ns; /* If the zone closes at the span's end, the length of that call. */
	int32_t tid;
	uint16_t place;
	bool opens;
};

struct open_zone {
	uint16_t place; /* The parent's place, if the tree had no room. */
	bool has_self_span;
	int64_t start_ns;
};

struct zone_thread {
	int32_t tid;
	/* At the last zone edge that the thread reported. */
	int64_t at_ns;
	struct thread_meters meters;
	size_t depth;
	struct open_zone open[ZONE_DEPTH_MAX];
};

struct cpu_zones {
	size_t thread_count, self_span_count;
	struct zone_thread threads[ZONE_THREADS_MAX];
	struct zone_use uses[ZONE_PLACES], slow_uses[ZONE_PLACES];
	struct zone_tree tree;
	struct self_span self_spans[ZONE_SELF_SPANS_MAX];
};

/* Takes a NOTE_ZONE or a NOTE_ZONE_OPEN, in order for each thread. Self spans also go to `samples`, which may be
 * NULL. */
void cpu_zones_add_note(struct cpu_zones *zones, const struct note *note, const struct threads *threads,
                        struct sample_store *samples);

/* For a slow frame, before it is added: names in its detail the zone that grew most on the thread at fault, if any. */
void cpu_zones_explain(struct cpu_zones *zones, const struct frame *frame, struct slow_frame *slow);
/* Call for every frame, in order. Counts the self spans up to the frame's end, or drops them if it `is_left_out`. */
void cpu_zones_add_frame(struct cpu_zones *zones, const struct evidence *evidence, bool is_ordinary, bool is_left_out);
/* Counts the self spans that came after the last frame. */
void cpu_zones_flush(struct cpu_zones *zones, const struct threads *threads);
