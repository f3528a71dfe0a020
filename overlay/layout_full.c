/* The `full` mode: a list of sections. Those that are always there decide whether it fits, and so its scale; the
 * others share the height that is left. */
#include "base/macros.h"
#include "overlay/panels.h"
#include "overlay/sections.h"

struct section {
	void (*add)(struct page *page);
	/* For one that is there only once measured: the rows that it would fill, and the fewest that are of use. */
	int (*count_rows)(const struct page *page);
	int rows_min;
	bool has_rule; /* Above it. */
};

static const struct section sections[] = {
	{ .add = section_rate },
	{ .add = section_graph },
	{ .add = section_processors },
	{ .add = section_idle, .count_rows = section_idle_rows, .rows_min = 1 },
	{ .add = section_time, .has_rule = true },
	{ .add = section_gpu_zones, .has_rule = true, .count_rows = section_gpu_zones_rows, .rows_min = 2 },
	{ .add = section_cpu_zones, .has_rule = true, .count_rows = section_cpu_zones_rows, .rows_min = 2 },
	{ .add = section_work, .has_rule = true },
	{ .add = section_counters, .count_rows = section_counters_rows, .rows_min = 2 },
	{ .add = section_slow_frames, .has_rule = true },
};
_Static_assert(COUNT_OF(sections) == SECTION_COUNT, "SECTION_COUNT is the length of this list");

/* Returns the height, with all that a section has left blank. */
static int fill_page(struct page *page, const int rows[SECTION_COUNT])
{
	sketch_clear(page->sketch);
	page_begin(page);
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		if (sections[i].count_rows && rows[i] == 0)
			continue;
		if (sections[i].has_rule)
			page_rule(page);

		int rows_end = page->y + rows[i] * page_px(page, ROW_HEIGHT);

		page->rows = rows[i];
		page->unused = 0;
		sections[i].add(page);
		page->y = MAX(page->y, rows_end);
	}
	return page->y + page_px(page, PADDING);
}

static void hold_rows(struct held_rows *held, const struct page *page)
{
	if (held->counter_view != page->config->counter_view)
		*held = (struct held_rows){ .counter_view = page->config->counter_view };
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		int wanted = sections[i].count_rows ? sections[i].count_rows(page) : 0;

		held->of[i] = MAX(held->of[i], wanted);
	}
}

static int height_of_rows(const struct page *page, const int rows[SECTION_COUNT])
{
	int height = 0;

	for (size_t i = 0; i < SECTION_COUNT; i++)
		if (rows[i] > 0)
			height += rows[i] * page_px(page, ROW_HEIGHT) + (sections[i].has_rule ? page_rule_height(page) : 0);
	return height;
}

/* The longest section gives way first. */
static void fit_rows(const struct page *page, int rows[SECTION_COUNT], int height)
{
	while (height_of_rows(page, rows) > MAX(height, 0)) {
		size_t longest = 0;

		for (size_t i = 0; i < SECTION_COUNT; i++)
			if (rows[i] >= rows[longest])
				longest = i;
		if (--rows[longest] < sections[longest].rows_min)
			rows[longest] = 0;
	}
}

bool panel_full(const struct sketch *sketch, const struct content *content, struct room room)
{
	struct page page = { .sketch = sketch, .view = content->view, .config = content->config };
	struct box *panel = &sketch->scene->panel;
	struct held_rows rows = { 0 };
	int height = fill_page(&page, rows.of), width = page.whole.right + page_px(&page, PADDING);

	if (width > room.width || height > room.height)
		return false;
	hold_rows(content->held, &page);
	rows = *content->held;
	fit_rows(&page, rows.of, room.height - height - page_px(&page, STATUS_HEIGHT));
	if (height_of_rows(&page, rows.of) > 0)
		height = fill_page(&page, rows.of);
	panel->width = width;
	/* Against the bottom edge, a list that grew would push every figure up. */
	panel->height = room.at_bottom ? height : height - page.unused;
	return true;
}
