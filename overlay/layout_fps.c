/* The small panel of `rows=auto`: one line, and a second that names a recent slow frame. */
#include "base/text.h"
#include "overlay/figure.h"
#include "overlay/panels.h"

#define PADDING 8
#define FIRST_HEIGHT 23
#define FIRST_BASELINE 17
#define NOTICE_HEIGHT 17

#define STYLE_FPS ((struct style){ 11, COLOUR_FIGURE })
#define STYLE_SECONDARY ((struct style){ 9, COLOUR_FIGURE })

/* The number is set against its unit, which therefore never moves. Returns where that ends. */
static int add_figure(const struct sketch *sketch, struct style style, int left, struct figure figure)
{
	int right = left + sketch_width(sketch, style, FIGURE_WIDEST), baseline = sketch_px(sketch, FIRST_BASELINE);

	sketch_text_right(sketch, style, right, baseline, figure.number);
	return sketch_text(sketch, STYLE_LABEL, right + sketch_px(sketch, 3), baseline, figure.unit);
}

/* Returns the line's width. */
static int add_first_line(const struct sketch *sketch, const struct live_view *view)
{
	int gap = sketch_px(sketch, 6), baseline = sketch_px(sketch, FIRST_BASELINE);
	int x = add_figure(sketch, STYLE_FPS, sketch_px(sketch, PADDING - 3), figure_real(view->fps, "fps"));

	x = add_figure(sketch, STYLE_SECONDARY, x + gap, figure_ms(view->frame_ms));
	x = sketch_text(sketch, STYLE_LABEL, x + 2 * gap, baseline, "1% low");
	x += sketch_px(sketch, 2) + sketch_width(sketch, STYLE_SECONDARY, FIGURE_WIDEST);
	sketch_text_right(sketch, STYLE_SECONDARY, x, baseline, figure_real(view->low_1, "").number);
	return x + sketch_px(sketch, PADDING);
}

/* Returns the line's width. */
static int add_notice(const struct sketch *sketch, const struct live_slow *slow, int baseline, int width_max)
{
	struct figure length = figure_duration(ns_to_ms(slow->length_ns));
	int padding = sketch_px(sketch, PADDING), right = width_max - padding;
	int x = sketch_swatch(sketch, STYLE_FIGURE, padding, baseline, slow->cause);
	char buffer[SLOW_BRIEF_BYTES + sizeof(" · ")];
	struct text text = TEXT_ON(buffer);

	text_format(&text, "%s %s · %s", length.number, length.unit, cause_name(slow->cause));
	x = sketch_text_cut(sketch, STYLE_FIGURE, x, right, baseline, buffer);
	if (slow->brief[0] && x + sketch_width(sketch, STYLE_LABEL, " · 00…") <= right) {
		text = TEXT_ON(buffer);
		text_format(&text, " · %s", slow->brief);
		x = sketch_text_cut(sketch, STYLE_LABEL, x, right, baseline, buffer);
	}
	return x + padding;
}

bool panel_fps(const struct sketch *sketch, const struct content *content, struct room room)
{
	const struct live_view *view = content->view;
	const struct live_slow *slow = slow_frame_notable(view);
	struct box *panel = &sketch->scene->panel;
	int first_height = sketch_px(sketch, FIRST_HEIGHT), notice_height = sketch_px(sketch, NOTICE_HEIGHT);
	int first_width = add_first_line(sketch, view), first_shapes = sketch->scene->shape_count;

	if (first_width > room.width || first_height + notice_height > room.height)
		return false;
	*panel = (struct box){ .width = first_width, .height = first_height };
	if (!slow)
		return true;

	/* The panel grows away from its corner, so that the first line stays where it is. */
	int baseline = room.at_bottom ? sketch_px(sketch, 15) : first_height + sketch_px(sketch, 10);
	int notice_width = add_notice(sketch, slow, baseline, MIN(first_width * 3 / 2, room.width));

	panel->width = MAX(first_width, notice_width);
	panel->height += notice_height;

	int right = room.at_right ? panel->width - first_width : 0, down = room.at_bottom ? notice_height : 0;

	sketch_move(sketch, 0, right, down);
	sketch_move(sketch, first_shapes, -right, -down);
	return true;
}
