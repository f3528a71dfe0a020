#include "session/intake/api_notes.h"

#include <stdatomic.h>
#include <string.h>

#include "base/macros.h"
#include "session/intake/api.h"

#define TAKES_IN_A_ROW_MAX 8192
#define UTF8_TAIL_BYTES_MAX 3

/* A cell is ready to be read when its turn is its place in the queue plus one. */
struct cell {
	_Atomic uint32_t turn;
	struct note note;
};

/* Each kind has its own, so that a flood of one loses none of another. */
struct lane {
	struct cell *cells;
	uint32_t capacity; /* A power of two. */
	_Atomic uint32_t claimed, released;
};

#define LANE(array) \
	{ \
		.cells = (array), .capacity = COUNT_OF(array) \
	}

/* Their pages are touched only by a game that uses them. */
static struct cell segments[64], scenes[64], messages[256], zones[4096], marks[1024];
static struct lane lanes[] = {
	[NOTE_SEGMENT] = LANE(segments), [NOTE_SCENE] = LANE(scenes), [NOTE_MESSAGE] = LANE(messages),
	[NOTE_ZONE] = LANE(zones),       [NOTE_MARK] = LANE(marks),
};
static _Atomic uint32_t dropped;

/* A thread's notes of zones must keep their order. */
static struct lane *lane_of(enum note_kind kind)
{
	return &lanes[kind == NOTE_ZONE_OPEN ? NOTE_ZONE : kind];
}

void api_count_drop(void)
{
	atomic_fetch_add_explicit(&dropped, 1, memory_order_relaxed);
}

uint32_t api_take_dropped(void)
{
	return atomic_exchange(&dropped, 0);
}

void api_copy_text(char *buffer, size_t capacity, const char *text)
{
	const char *source = text ? text : "";
	size_t length = strnlen(source, capacity - 1);

	for (int back = 0; back < UTF8_TAIL_BYTES_MAX && length > 0 && (source[length] & 0xC0) == 0x80; back++)
		length--;
	memcpy(buffer, source, length);
	buffer[length] = '\0';
}

bool api_notes_push(const struct note *note, const char *text)
{
	struct lane *lane = lane_of(note->kind);
	uint32_t place = lane->claimed;

	do {
		if ((int32_t)(place - lane->released) >= (int32_t)lane->capacity) {
			api_count_drop();
			return false;
		}
	} while (!atomic_compare_exchange_weak(&lane->claimed, &place, place + 1));

	struct cell *cell = &lane->cells[place & (lane->capacity - 1)];

	cell->note = *note;
	api_copy_text(cell->note.text, sizeof(cell->note.text), text);
	atomic_store_explicit(&cell->turn, place + 1, memory_order_release);
	return true;
}

static const struct note *peek(const struct lane *lane)
{
	uint32_t place = lane->released;

	if (place == lane->claimed)
		return NULL;

	const struct cell *cell = &lane->cells[place & (lane->capacity - 1)];

	return cell->turn == place + 1 ? &cell->note : NULL;
}

bool api_take_note(struct note *note)
{
	static unsigned in_a_row;
	const struct note *oldest = NULL;

	for (size_t kind = 0; kind < COUNT_OF(lanes); kind++) {
		const struct note *first = peek(&lanes[kind]);

		if (first && (!oldest || first->at_ns < oldest->at_ns))
			oldest = first;
	}
	if (!oldest || ++in_a_row > TAKES_IN_A_ROW_MAX) {
		in_a_row = 0;
		return false;
	}
	*note = *oldest;
	lane_of(note->kind)->released++;
	return true;
}
