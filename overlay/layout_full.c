/* The panel with one row below another. The sections of fixed height decide whether it fits, and so decide its scale.
 * The height that is left goes first to the readings that came from a preset, and then to the lists. */
#include "base/macros.h"
#include "overlay/panels.h"

struct plan {
	const struct row_list *list;
	uint32_t shown;
	int rows[ROW_COUNT]; /* The number of lines given to each list. */
};

static void add_section(struct page *page, const struct row_kind *section, int rows, bool is_first)
{
	if (section->has_rule && !is_first)
		page_rule(page);

	int rows_end = page->y + rows * page_px(page, ROW_HEIGHT);

	page->rows = rows;
	page->label = section->label;
	if (section->count_rows && rows == 0) {
		page_next_row(page);
		page_cell(page, page->whole, section->label, (struct figure){ FIGURE_DASH, "" }, "");
	} else {
		section->add(page);
	}
	page->y = MAX(page->y, rows_end);
}

static bool is_drawn(const struct plan *plan, enum hud_row row)
{
	if (row_is_reading(row))
		return plan->shown & ROW_BIT(row);
	return !row_kinds[row].count_rows || plan->rows[row] > 0 || plan->list->named & ROW_BIT(row);
}

/* Returns the panel's height, including any space that the last section left blank. */
static int fill_page(struct page *page, const struct plan *plan)
{
	enum hud_row drawn[ROW_COUNT];
	int count = 0;

	for (int i = 0; i < plan->list->count; i++)
		if (is_drawn(plan, plan->list->at[i]))
			drawn[count++] = plan->list->at[i];
	scene_clear(page->scene);
	page_begin(page);
	for (int i = 0, end = 1; i < count; i = end++) {
		page->unused = 0;
		if (!row_is_reading(drawn[i])) {
			add_section(page, &row_kinds[drawn[i]], plan->rows[drawn[i]], i == 0);
			continue;
		}
		while (end < count && row_is_reading(drawn[end]))
			end++;
		if (i > 0)
			page_rule(page);
		section_readings(page, &drawn[i], end - i);
	}
	return page->y + page_px(page, PADDING);
}

static void reserve_list_rows(struct reserved_rows *reserved, const struct page *page, struct plan *plan)
{
	for (enum hud_row row = 0; row < ROW_COUNT; row++) {
		int wanted = row_kinds[row].count_rows && plan->shown & ROW_BIT(row) ? row_kinds[row].count_rows(page) : 0;

		plan->rows[row] = reserved->list_rows[row] = MAX(reserved->list_rows[row], wanted);
	}
}

static int height_of_rows(const struct page *page, const int rows[ROW_COUNT])
{
	int height = 0;

	for (size_t i = 0; i < ROW_COUNT; i++)
		if (rows[i] > 0)
			height += rows[i] * page_px(page, ROW_HEIGHT) + (row_kinds[i].has_rule ? page_rule_height(page) : 0);
	return height;
}

/* Takes lines from the longest list until all lists fit in `height`. */
static void fit_rows(const struct page *page, int rows[ROW_COUNT], int height)
{
	while (height_of_rows(page, rows) > MAX(height, 0)) {
		size_t longest = 0;

		for (size_t i = 0; i < ROW_COUNT; i++)
			if (rows[i] >= rows[longest])
				longest = i;
		if (--rows[longest] < row_kinds[longest].rows_min)
			rows[longest] = 0;
	}
}

bool panel_full(struct scene *scene, const struct content *content, struct room room)
{
	struct page page = { .scene = scene, .view = content->view, .config = content->config };
	struct plan plan = { .list = &content->reserved->list, .shown = rows_visible(content->reserved) };
	struct box *panel = &scene->panel;
	int height = fill_page(&page, &plan), width = page.whole.right + page_px(&page, PADDING);
	int height_max = room.height - page_px(&page, STATUS_HEIGHT);

	while (height > height_max && rows_drop_last(content->reserved, &plan.shown))
		height = fill_page(&page, &plan);
	if (width > room.width || height > room.height)
		return false;
	reserve_list_rows(content->reserved, &page, &plan);
	fit_rows(&page, plan.rows, height_max - height);
	if (height_of_rows(&page, plan.rows) > 0)
		height = fill_page(&page, &plan);
	panel->width = width;
	/* At the bottom edge the blank space is kept. Otherwise a growing list would push every figure up. */
	panel->height = room.at_bottom ? height : height - page.unused;
	return true;
}
