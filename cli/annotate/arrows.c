#include "cli/annotate/arrows.h"

#include "base/sorted.h"
#include "cli/profile/allocation.h"

#define LANES_MAX 6

enum stroke {
	UP = 1,
	DOWN = 2,
	RIGHT = 4,
	LEFT = 8,
};

/* One arrow stands for all the jumps to one row. */
struct arrow {
	size_t target, top, bottom;
};

struct gutter_row {
	unsigned char strokes[LANES_MAX]; /* Lane 0 is next to the text. */
	bool is_target, is_drawn_jump;
};

struct arrows {
	const size_t *targets;
	int lanes;
	bool has_jumps;
	struct gutter_row *rows;
};

static int shorter_first(const void *left, const void *right)
{
	const struct arrow *a = left, *b = right;
	size_t a_rows = a->bottom - a->top, b_rows = b->bottom - b->top;

	return a_rows != b_rows ? ORDER_OF(a_rows, b_rows) : ORDER_OF(a->target, b->target);
}

static int free_lane(const struct arrows *arrows, const struct arrow *arrow)
{
	int lane = 0;

	for (size_t row = arrow->top; row <= arrow->bottom && lane < LANES_MAX;) {
		if (arrows->rows[row++].strokes[lane]) {
			lane++;
			row = arrow->top;
		}
	}
	return lane;
}

static void draw(struct arrows *arrows, const struct arrow *arrow, const bool *shown)
{
	int lane = free_lane(arrows, arrow);

	if (lane == LANES_MAX)
		return;
	arrows->lanes = MAX(arrows->lanes, lane + 1);
	arrows->rows[arrow->target].is_target = true;
	for (size_t row = arrow->top; row <= arrow->bottom; row++) {
		bool jumps = shown[row] && arrows->targets[row] == arrow->target;

		arrows->rows[row].is_drawn_jump |= jumps;
		arrows->rows[row].strokes[lane] = (row > arrow->top ? UP : 0) | (row < arrow->bottom ? DOWN : 0) |
		                                  (jumps || row == arrow->target ? RIGHT : 0);
	}
}

struct arrows *arrows_create(const size_t *targets, const bool *shown, size_t count)
{
	struct arrows *arrows = memory_alloc(1, sizeof(*arrows));
	struct arrow *by_target = memory_alloc(count, sizeof(*by_target));

	arrows->targets = targets;
	arrows->rows = memory_alloc(count + 1, sizeof(*arrows->rows));
	for (size_t row = 0; row < count; row++)
		by_target[row] = (struct arrow){ row, row, row };
	for (size_t row = 0; row < count; row++) {
		if (targets[row] == ARROWS_NO_JUMP || !shown[row])
			continue;
		arrows->has_jumps = true;
		if (shown[targets[row]]) {
			by_target[targets[row]].top = MIN(by_target[targets[row]].top, row);
			by_target[targets[row]].bottom = MAX(by_target[targets[row]].bottom, row);
		}
	}
	qsort(by_target, count, sizeof(*by_target), shorter_first);
	for (size_t i = 0; i < count; i++)
		if (by_target[i].top < by_target[i].bottom)
			draw(arrows, &by_target[i], shown);
	free(by_target);
	return arrows;
}

void arrows_destroy(struct arrows *arrows)
{
	free(arrows->rows);
	free(arrows);
}

void arrows_add_beside(struct text *text, const struct arrows *arrows, size_t row)
{
	static const char *const shapes[] = {
		[0] = " ",
		[UP | DOWN] = "│",
		[UP | RIGHT] = "└",
		[DOWN | RIGHT] = "┌",
		[UP | DOWN | RIGHT] = "├",
		[LEFT | RIGHT] = "─",
		[LEFT | RIGHT | UP] = "┴",
		[LEFT | RIGHT | DOWN] = "┬",
		[LEFT | RIGHT | UP | DOWN] = "┼",
	};
	const struct gutter_row *gutter = &arrows->rows[row];
	bool crossing = false;

	for (int lane = arrows->lanes; lane-- > 0;) {
		text_add(text, shapes[gutter->strokes[lane] | (crossing ? LEFT | RIGHT : 0)]);
		crossing |= (gutter->strokes[lane] & RIGHT) != 0;
	}
	if (arrows->targets[row] != ARROWS_NO_JUMP && !gutter->is_drawn_jump)
		text_add(text, arrows->targets[row] > row ? "↓ " : "↑ ");
	else if (arrows->has_jumps)
		text_add(text, gutter->is_target ? "> " : crossing ? "─ " : "  ");
}

void arrows_add_above(struct text *text, const struct arrows *arrows, size_t row)
{
	for (int lane = arrows->lanes; lane-- > 0;)
		text_add(text, arrows->rows[row].strokes[lane] & UP ? "│" : " ");
	text_add(text, arrows->has_jumps ? "  " : "");
}
