/* Rows side by side. Each cell is as wide as the widest text that it can hold, so nothing moves as figures change. */
#include "base/text.h"
#include "overlay/panels.h"
#include "overlay/rows.h"

#define LINE_HEIGHT 22
#define LINE_BASELINE 16
#define CELL_GAP 8
#define FIELD_GAP 5
/* Leaves room for the status line's "REC 1:05". */
#define LINE_WIDTH_MIN 110
/* For what is known of a stutter, if the line has room left. */
#define BRIEF_WIDTH 80

/* Larger than the panel's, since a handheld's pixels are small. */
#define STYLE_RATE ((struct style){ 12, COLOUR_FIGURE })
#define STYLE_VALUE ((struct style){ 10, COLOUR_FIGURE })
#define STYLE_NAME ((struct style){ 9, COLOUR_HEADING })
#define STYLE_UNIT ((struct style){ 9, COLOUR_LABEL })

struct line {
	const struct sketch *sketch;
	const struct content *content;
	int x, baseline;
	int brief_width;
};

/* The number is set against its unit, which therefore never moves. */
static void add_figure(struct line *line, struct style style, const char *widest, struct figure figure,
                       const char *widest_unit)
{
	const struct sketch *sketch = line->sketch;
	int unit_gap = sketch_px(sketch, 2);

	line->x += sketch_px(sketch, FIELD_GAP) + sketch_width(sketch, style, widest);
	sketch_text_right(sketch, style, line->x, line->baseline, figure.number);
	sketch_text(sketch, STYLE_UNIT, line->x + unit_gap, line->baseline, figure.unit);
	if (*widest_unit)
		line->x += unit_gap + sketch_width(sketch, STYLE_UNIT, widest_unit);
}

void line_add_rate(struct line *line)
{
	const struct live_view *view = line->content->view;

	line->x -= sketch_px(line->sketch, FIELD_GAP + 3);
	add_figure(line, STYLE_RATE, FIGURE_WIDEST, figure_real(view->fps, "fps"), "fps");
	add_figure(line, STYLE_VALUE, FIGURE_WIDEST, figure_ms(view->frame_ms), "ms");
	line->x += sketch_px(line->sketch, CELL_GAP);
	line->x = sketch_text(line->sketch, STYLE_UNIT, line->x, line->baseline, "1% low");
	add_figure(line, STYLE_VALUE, FIGURE_WIDEST, figure_real(view->low_1, ""), "");
}

void line_add_stutter(struct line *line)
{
	const struct sketch *sketch = line->sketch;
	const struct live_slow *slow = slow_frame_latest(line->content->view);
	int x = line->x, age_width = sketch_width(sketch, STYLE_UNIT, " 00 min ago");

	line->x += sketch_swatch_width(sketch, STYLE_VALUE) + sketch_width(sketch, STYLE_VALUE, "000 ms ") +
	           sketch_cause_width(sketch, STYLE_VALUE) + sketch_px(sketch, FIELD_GAP) + line->brief_width + age_width;
	if (!slow) {
		sketch_text(sketch, STYLE_UNIT, x, line->baseline, NO_SLOW_FRAMES);
		return;
	}

	struct figure length = figure_duration(ns_to_ms(slow->length_ns)), age = figure_age(slow->age_ns);
	char buffer[64];
	struct text text = TEXT_ON(buffer);

	x = sketch_swatch(sketch, STYLE_VALUE, x, line->baseline, slow->cause);
	text_format(&text, "%s %s %s", length.number, length.unit, cause_name(slow->cause));
	x = sketch_text(sketch, STYLE_VALUE, x, line->baseline, buffer) + sketch_px(sketch, 6);
	if (x + sketch_width(sketch, STYLE_UNIT, "0000…") <= line->x - age_width)
		sketch_text_cut(sketch, STYLE_UNIT, x, line->x - age_width, line->baseline, slow->brief);
	text = TEXT_ON(buffer);
	text_format(&text, "%s %s ago", age.number, age.unit);
	sketch_text_right(sketch, STYLE_UNIT, line->x, line->baseline, buffer);
}

static void add_reading(struct line *line, enum hud_row row)
{
	const struct content *content = line->content;

	line->x = sketch_text(line->sketch, STYLE_NAME, line->x, line->baseline, row_kinds[row].label);
	for (int i = 0; i < READING_FIELDS_MAX; i++) {
		struct field field = row_field(row, i, content->view, true);

		if (field.widest && (content->held->list.named & ROW_BIT(row) || content->held->fields[row] & 1u << i))
			add_figure(line, STYLE_VALUE, field.widest, field.figure, field.widest_unit);
	}
}

/* Returns the width. */
static int fill_line(struct line *line, uint32_t shown)
{
	const struct sketch *sketch = line->sketch;
	const struct row_list *list = &line->content->held->list;
	int gap = sketch_px(sketch, CELL_GAP), inset = sketch_px(sketch, 5);

	sketch_clear(sketch);
	line->x = 0;
	for (int i = 0; i < list->count; i++) {
		if (!(shown & ROW_BIT(list->at[i])))
			continue;

		struct box rule = { line->x, inset, sketch_px(sketch, 0.7f), sketch_px(sketch, LINE_HEIGHT) - 2 * inset };

		if (line->x > 0)
			sketch_shape(sketch, (struct shape){ .kind = SHAPE_PLAIN, .box = rule, .colour = COLOUR_RULE });
		line->x += gap;
		if (row_kinds[list->at[i]].add_to_line)
			row_kinds[list->at[i]].add_to_line(line);
		else
			add_reading(line, list->at[i]);
		line->x += gap;
	}
	return line->x;
}

bool panel_line(const struct sketch *sketch, const struct content *content, struct room room)
{
	struct line line = { sketch, content, .baseline = sketch_px(sketch, LINE_BASELINE) };
	struct box *panel = &sketch->scene->panel;
	uint32_t shown = held_shown(content->held);
	int width_min = sketch_px(sketch, LINE_WIDTH_MIN), height = sketch_px(sketch, LINE_HEIGHT), width;

	if (width_min > room.width || height > room.height)
		return false;
	while ((width = fill_line(&line, shown)) > room.width)
		if (!held_drop_last(content->held, &shown))
			return false;
	line.brief_width = MIN(room.width - width, sketch_px(sketch, BRIEF_WIDTH));
	width = fill_line(&line, shown);
	*panel = (struct box){ .width = MAX(width, width_min), .height = height };
	return true;
}
