#include "cli/html/slices.h"

#include <math.h>

#include "base/sorted.h"
#include "base/units.h"
#include "cli/html/column.h"
#include "cli/profile/allocation.h"

/* samples.bin counts ordinary frames in rows of about this length, so shorter stretches gain nothing. */
#define STRETCH_NS_MIN (250 * NS_PER_MS)
#define TIME_S_MAX 1e9

/* In the order of page/samples.js. */
enum slice_kind {
	SLICE_OUTSIDE,
	SLICE_ORDINARY,
	SLICE_SLOW,
	SLICE_KIND_COUNT,
};

struct slice {
	enum slice_kind kind;
	int64_t from_ns, to_ns;
	double frames;
	int64_t frames_ns;
	uint64_t single_frame;
};

static int64_t ns_within(double seconds, int64_t from_ns, int64_t to_ns)
{
	int64_t ns = llround(fmin(fmax(seconds, -TIME_S_MAX), TIME_S_MAX) * NS_PER_S);

	return CLAMP(ns, from_ns, to_ns);
}

static int earliest_first(const void *first, const void *second)
{
	return ORDER_OF(*(const int64_t *)first, *(const int64_t *)second);
}

static void add_edges(struct slices *slices, const struct profile *profile, const json_t *segments, size_t stretches)
{
	const struct samples *samples = profile->samples;
	int64_t first_ns = samples->frames_count > 0 ? samples->frames[0].start_t_ns : 0;
	int64_t last_ns = samples->frames_count > 0 ? samples->frames[samples->frames_count - 1].end_t_ns : 0;
	int64_t from_ns = ns_within(profile->selection.range.from_s, first_ns, MAX(first_ns, last_ns));
	int64_t to_ns = ns_within(profile->selection.range.to_s, from_ns, MAX(from_ns, last_ns));
	int64_t step_ns = MAX((to_ns - from_ns) / (int64_t)stretches + 1, STRETCH_NS_MIN);

	*MEMORY_APPEND(slices->edges_ns, slices->edge_count) = to_ns;
	*MEMORY_APPEND(slices->edges_ns, slices->edge_count) = from_ns;
	for (int64_t t_ns = from_ns + step_ns; t_ns < to_ns; t_ns += step_ns)
		*MEMORY_APPEND(slices->edges_ns, slices->edge_count) = t_ns;
	for (size_t i = 0; i < 2 * json_array_size(segments); i++)
		*MEMORY_APPEND(slices->edges_ns, slices->edge_count) = ns_within(
			json_number_value(json_object_get(json_array_get(segments, i / 2), i % 2 ? "to" : "from")), from_ns, to_ns);
	memory_sort(slices->edges_ns, slices->edge_count, sizeof(*slices->edges_ns), earliest_first);
}

/* A time before the first stretch or after the last gives that stretch. */
static size_t stretch_at(const struct slices *slices, int64_t t_ns)
{
	size_t at;

	SORTED_SEARCH(at, slices->edge_count - 2, slices->edges_ns[at + 1] > t_ns);
	return at;
}

size_t slices_piece_at(const struct slices *slices, int64_t t_ns)
{
	size_t at;

	SORTED_SEARCH(at, slices->piece_count - 2, slices->pieces[at + 1].from_ns > t_ns);
	return at;
}

static int64_t length_of(const struct sampled_frames *frames)
{
	return frames->end_t_ns - frames->start_t_ns;
}

static int longest_first(const void *first, const void *second)
{
	const struct sampled_frames *a = first, *b = second;

	return length_of(a) != length_of(b) ? ORDER_OF(length_of(b), length_of(a)) : ORDER_OF(a->first, b->first);
}

/* Returns where the number of a frame's own slice is stored. The number is 0 if the frame has none. */
static int64_t *single_slice(struct slices *slices, uint64_t frame)
{
	size_t place = sums_add(&slices->of_frame, (uint32_t)(frame >> 32), (uint32_t)frame, 0);

	return &slices->of_frame.at[place].ns;
}

static void add_single_frames(struct slices *slices, const struct samples *samples, size_t most)
{
	struct sampled_frames *slow = NULL;
	size_t count = 0;

	for (const struct sampled_frames *each = samples->frames; each < samples->frames + samples->frames_count; each++)
		if (each->is_slow && each->end_t_ns > slices->edges_ns[0] &&
		    each->start_t_ns < slices->edges_ns[slices->edge_count - 1])
			*MEMORY_APPEND(slow, count) = *each;
	memory_sort(slow, count, sizeof(*slow), longest_first);
	for (size_t i = 0; i < count && i < most; i++) {
		*single_slice(slices, slow[i].first) = (int64_t)slices->count;
		*MEMORY_APPEND(slices->at, slices->count) = (struct slice){
			.kind = SLICE_SLOW, .from_ns = slow[i].start_t_ns, .to_ns = slow[i].end_t_ns, .single_frame = slow[i].first
		};
	}
	free(slow);
}

static uint32_t slice_for(struct slices *slices, size_t stretch, enum slice_kind kind, uint64_t frame)
{
	int64_t single = kind == SLICE_SLOW ? *single_slice(slices, frame) : 0;

	return single ? (uint32_t)single : (uint32_t)(stretch * SLICE_KIND_COUNT + kind);
}

uint32_t slices_of_running(struct slices *slices, const struct placed_sample *sample)
{
	enum slice_kind kind = sample->frame ? SLICE_ORDINARY : SLICE_OUTSIDE;

	return slice_for(slices, stretch_at(slices, sample->t_ns), sample->in_slow_frame ? SLICE_SLOW : kind,
	                 sample->frame);
}

/* Adds pieces from `from_ns` on, and returns where they end. */
static int64_t cover(struct slices *slices, int64_t from_ns, int64_t to_ns, enum slice_kind kind,
                     const struct sampled_frames *frames)
{
	while (from_ns < MIN(to_ns, slices->edges_ns[slices->edge_count - 1])) {
		size_t stretch = stretch_at(slices, from_ns);
		uint32_t slice = slice_for(slices, stretch, kind, frames->first);
		int64_t ns = MIN(to_ns, slices->edges_ns[stretch + 1]) - from_ns;

		if (kind != SLICE_OUTSIDE) {
			slices->at[slice].frames += (double)frames->count * (double)ns / (double)length_of(frames);
			slices->at[slice].frames_ns += ns;
		}
		if (slices->piece_count == 1 || slices->pieces[slices->piece_count - 1].slice != slice)
			*MEMORY_APPEND(slices->pieces, slices->piece_count) = (struct slice_piece){ from_ns, slice };
		from_ns += ns;
	}
	return from_ns;
}

void slices_init(struct slices *slices, const struct profile *profile, const json_t *segments, size_t stretches,
                 size_t single_frames)
{
	const struct samples *samples = profile->samples;

	*slices = (struct slices){ 0 };
	add_edges(slices, profile, segments, stretches);
	for (size_t i = 0; i + 1 < slices->edge_count; i++)
		for (enum slice_kind kind = 0; kind < SLICE_KIND_COUNT; kind++)
			*MEMORY_APPEND(slices->at, slices->count) =
				(struct slice){ .kind = kind, .from_ns = slices->edges_ns[i], .to_ns = slices->edges_ns[i + 1] };
	add_single_frames(slices, samples, single_frames);

	int64_t t_ns = slices->edges_ns[0];

	MEMORY_APPEND(slices->pieces, slices->piece_count)->from_ns = t_ns;
	for (const struct sampled_frames *each = samples->frames; each < samples->frames + samples->frames_count; each++) {
		t_ns = cover(slices, t_ns, each->start_t_ns, SLICE_OUTSIDE, each);
		t_ns = cover(slices, t_ns, each->end_t_ns, each->is_slow ? SLICE_SLOW : SLICE_ORDINARY, each);
	}
	MEMORY_APPEND(slices->pieces, slices->piece_count)->from_ns = t_ns;
}

void slices_finish(struct slices *slices)
{
	free(slices->edges_ns);
	free(slices->at);
	free(slices->pieces);
	sums_finish(&slices->of_frame);
}

json_t *slices_pack(const struct slices *slices)
{
	struct column kind = { 0 }, from = { 0 }, to = { 0 }, frames = { 0 }, length = { 0 }, frame = { 0 };

	for (const struct slice *slice = slices->at; slice < slices->at + slices->count; slice++) {
		column_add(&kind, slice->kind);
		column_add(&from, ns_to_ms(slice->from_ns) * 1000);
		column_add(&to, ns_to_ms(slice->to_ns) * 1000);
		column_add(&frames, slice->frames * 1000);
		column_add(&length, ns_to_ms(slice->frames_ns) * 1000);
		column_add(&frame, (double)slice->single_frame);
	}
	return json_pack("{sI so so so so so so}", "count", (json_int_t)slices->count, "kind", column_finish(&kind), "from",
	                 column_finish(&from), "to", column_finish(&to), "frames", column_finish(&frames), "ms",
	                 column_finish(&length), "frame", column_finish(&frame));
}
