#include "core/agenda.h"

#include <string.h>

#include "base/macros.h"

static bool add_to_mark(struct agenda *agenda, const struct note *note, int64_t frame_start_ns)
{
	for (size_t i = agenda->count; i-- > 0 && agenda->items[i].note.at_ns >= frame_start_ns;) {
		struct agenda_item *item = &agenda->items[i];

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

static bool repeats_scene(const struct agenda *agenda, const struct note *note)
{
	for (size_t i = agenda->count; i-- > 0;)
		if (agenda->items[i].note.kind == NOTE_SCENE)
			return strcmp(agenda->items[i].note.text, note->text) == 0;
	return false;
}

bool agenda_add(struct agenda *agenda, const struct note *note, int64_t frame_start_ns)
{
	bool is_mark = note->kind == NOTE_MARK;

	if (is_mark && add_to_mark(agenda, note, frame_start_ns))
		return true;
	if (note->kind == NOTE_SCENE && repeats_scene(agenda, note))
		return true;
	if (agenda->count >= (is_mark ? AGENDA_MAX * 7 / 8 : AGENDA_MAX))
		return false;
	agenda->items[agenda->count++] = (struct agenda_item){ *note, note->length_ns };
	return true;
}

bool agenda_take(struct agenda *agenda, int64_t before_ns, bool mark, struct agenda_item *item)
{
	for (size_t i = 0; i < agenda->count; i++) {
		if (agenda->items[i].note.at_ns < before_ns && mark == (agenda->items[i].note.kind == NOTE_MARK)) {
			*item = agenda->items[i];
			memmove(&agenda->items[i], &agenda->items[i + 1], (--agenda->count - i) * sizeof(*item));
			return true;
		}
	}
	return false;
}
