/* A run of sensors and other readings. Two short ones that follow each other share a row. */
#include "overlay/readings.h"
#include "overlay/sections.h"

static void add_short(const struct page *page, struct column column, const struct reading_row *reading)
{
	const struct field *field = &reading->fields[0];
	int unit_width = page_text_width(page, field->figure.unit);
	int number_right = column.right - (unit_width > 0 ? unit_width + page_px(page, UNIT_GAP) : 0);

	sketch_text_cut(page->sketch, STYLE_LABEL, column.left,
	                number_right - page_text_width(page, field->figure.number) - page_px(page, 2), page->y,
	                reading->label);
	page_figure(page, column.right, unit_width, field->figure);
}

static void add_table_row(const struct page *page, const struct reading_row *reading)
{
	static const char *const patterns[READING_FIELDS_MAX] = { "  000%", "  000°C", "  000W", "  0000MHz" };
	int right = page->whole.right;

	for (int i = READING_FIELDS_MAX; i-- > 0;) {
		const struct field *field = &reading->fields[i];

		if (field->widest)
			page_figure(page, right, page_text_width(page, field->figure.unit), field->figure);
		right -= page_text_width(page, patterns[i]) + page_px(page, UNIT_GAP);
	}
	sketch_text_cut(page->sketch, STYLE_LABEL, page->whole.left, right + page_text_width(page, " "), page->y,
	                reading->label);
}

void section_readings(struct page *page, const enum hud_row *rows, int count)
{
	bool half_is_free = false;

	for (int i = 0; i < count; i++) {
		struct reading_row reading = readings_row(rows[i], page->view, false);
		bool shares = half_is_free && !reading.is_wide;

		if (!shares)
			page_next_row(page);
		if (!reading.is_wide)
			add_short(page, page->halves[shares], &reading);
		else if (rows[i] == ROW_THROTTLE)
			add_short(page, page->whole, &reading);
		else
			add_table_row(page, &reading);
		half_is_free = !shares && !reading.is_wide;
	}
}
