#include "core/frames/span_store.h"

#include <stdlib.h>
#include <string.h>

#include "base/sorted.h"
#include "base/text.h"

#define LONG_NS (500 * NS_PER_US)

void span_store_add(struct span_store *store, enum span_kind kind, int32_t lane, const char *name,
                    struct interval stretch)
{
	int64_t length_ns = stretch.end_ns - stretch.start_ns;
	size_t ring = (length_ns >= LONG_NS ? 0 : 2) + (kind == SPAN_GPU_ZONE);

	if (length_ns <= 0)
		return;

	struct span *span = &store->rings[ring][store->added[ring]++ % SPAN_RING_MAX];

	span->t_ns = stretch.start_ns;
	span->length_ns = length_ns;
	span->lane = lane;
	span->kind = kind;

	struct text text = TEXT_ON(span->name);

	text_add(&text, name);
}

static size_t count_in(const struct span_store *store, size_t ring)
{
	return MIN(store->added[ring], SPAN_RING_MAX);
}

size_t span_store_copy(const struct span_store *store, struct span spans[SPAN_STORE_MAX])
{
	size_t count = 0;

	for (size_t ring = 0; ring < SPAN_RINGS; ring++) {
		memcpy(&spans[count], store->rings[ring], count_in(store, ring) * sizeof(spans[0]));
		count += count_in(store, ring);
	}
	return count;
}

static int by_start(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	if (a->t_ns != b->t_ns)
		return ORDER_OF(a->t_ns, b->t_ns);
	if (a->length_ns != b->length_ns)
		return ORDER_OF(b->length_ns, a->length_ns);
	if (a->kind != b->kind)
		return ORDER_OF(a->kind, b->kind);
	return a->lane != b->lane ? ORDER_OF(a->lane, b->lane) : strcmp(a->name, b->name);
}

/* Ties are broken too, so that a replay picks the same spans wherever they lie in its rings. */
static bool is_shorter(const struct span *span, const struct span *other)
{
	return span->length_ns != other->length_ns ? span->length_ns < other->length_ns : by_start(span, other) > 0;
}

static struct span *shortest_of(struct frame_breakdown *breakdown)
{
	struct span *shortest = breakdown->spans;

	for (size_t i = 1; i < breakdown->span_count; i++)
		if (is_shorter(&breakdown->spans[i], shortest))
			shortest = &breakdown->spans[i];
	return shortest;
}

void span_store_pick(const struct span_store *store, struct interval stretch, struct frame_breakdown *breakdown)
{
	struct span *shortest = NULL;

	breakdown->span_count = 0;
	for (size_t ring = 0; ring < SPAN_RINGS; ring++) {
		for (const struct span *span = store->rings[ring]; span < store->rings[ring] + count_in(store, ring); span++) {
			if (span->t_ns >= stretch.end_ns || span->t_ns + span->length_ns <= stretch.start_ns ||
			    (shortest && !is_shorter(shortest, span)))
				continue;
			*(shortest ? shortest : &breakdown->spans[breakdown->span_count++]) = *span;
			if (breakdown->span_count == BREAKDOWN_SPANS_MAX)
				shortest = shortest_of(breakdown);
		}
	}
	qsort(breakdown->spans, breakdown->span_count, sizeof(breakdown->spans[0]), by_start);
}
