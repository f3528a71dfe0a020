#include "core/frames/pending_markers.h"

#include <string.h>

#include "base/macros.h"

static bool add_to_mark(struct pending_markers *markers, const struct note *note, int64_t frame_start_ns)
{
	for (size_t i = markers->count; i-- > 0 && markers->items[i].note.at_ns >= frame_start_ns;) {
		struct pending_marker *item = &markers->items[i];

		if (item->note.kind == NOTE_MARK && strcmp(item->note.text, note->text) == 0) {
			item->note.length_ns += note->length_ns;
			item->note.count += note->count;
			item->note.bytes += note->bytes;
			item->longest_ns = MAX(item->longest_ns, note->length_ns);
			return true;
		}
	}
	return false;
}

static bool repeats_scene(const struct pending_markers *markers, const struct note *note)
{
	for (size_t i = markers->count; i-- > 0;)
		if (markers->items[i].note.kind == NOTE_SCENE)
			return strcmp(markers->items[i].note.text, note->text) == 0;
	return false;
}

bool pending_markers_add(struct pending_markers *markers, const struct note *note, int64_t frame_start_ns)
{
	bool is_mark = note->kind == NOTE_MARK;

	if (is_mark && add_to_mark(markers, note, frame_start_ns))
		return true;
	if (note->kind == NOTE_SCENE && repeats_scene(markers, note))
		return true;
	if (markers->count >= (is_mark ? PENDING_MARKERS_MAX * 7 / 8 : PENDING_MARKERS_MAX))
		return false;
	markers->items[markers->count++] = (struct pending_marker){ *note, note->length_ns };
	return true;
}

bool pending_markers_take(struct pending_markers *markers, int64_t before_ns, bool mark, struct pending_marker *item)
{
	for (size_t i = 0; i < markers->count; i++) {
		if (markers->items[i].note.at_ns < before_ns && mark == (markers->items[i].note.kind == NOTE_MARK)) {
			*item = markers->items[i];
			memmove(&markers->items[i], &markers->items[i + 1], (--markers->count - i) * sizeof(*item));
			return true;
		}
	}
	return false;
}
