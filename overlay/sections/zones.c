/* The longest zones as a tree. A zone's bar is drawn behind its name, so the name can take nearly the whole width. */
#include <math.h>
#include <string.h>

#include "base/macros.h"
#include "overlay/sections.h"

#define INDENT 7
#define INDENTS_MAX 6
#define BAR_ALPHA 84

static int rows_for(const struct live_zones *zones)
{
	return zones->count > 0 ? 1 + (int)zones->count : 0;
}

/* Only a leaf is dropped. The children of a dropped zone would seem to belong to another zone. */
static void drop_lightest_leaf(struct live_zones *zones)
{
	size_t lightest = zones->count - 1;

	for (size_t i = 0; i + 1 < zones->count; i++)
		if (zones->at[i + 1].depth <= zones->at[i].depth && zones->at[i].ms < zones->at[lightest].ms)
			lightest = i;
	zones->count--;
	memmove(&zones->at[lightest], &zones->at[lightest + 1], (zones->count - lightest) * sizeof(zones->at[0]));
}

static void add_zone(const struct page *page, const struct live_zone *zone, double whole_ms, struct colour colour)
{
	int indent = (int)MIN(zone->depth, INDENTS_MAX) * page_px(page, INDENT), inset = page_px(page, 3);
	int left = page->whole.left + indent, right = page->whole.right - page_text_width(page, " " FIGURE_WIDEST);
	int width = zone->ms > 0 ? (int)lround(fmin(zone->ms / whole_ms, 1) * (right - page->whole.left)) : 0;
	int rise = page_px(page, STYLE_FIGURE.size) + page_px(page, 2);
	struct box bar = { page->whole.left, page->y - rise, width, page_px(page, ROW_HEIGHT) - page_px(page, 1) };

	colour.alpha = BAR_ALPHA;
	scene_shape(page->scene, (struct shape){ SHAPE_PLAIN, bar, colour, page_px(page, 1.5f), 0 });
	scene_text_cut(page->scene, STYLE_FIGURE, left + inset, right, page->y, zone->name);
	page_figure(page, page->whole.right, 0, figure_ms(zone->ms));
}

/* A full bar is `whole_ms`, or the longest zone if that is longer. Zones on several threads can add up past a frame. */
static void add_tree(struct page *page, const struct live_zones *all, double whole_ms, enum cause cause)
{
	struct live_zones zones = *all;

	while (rows_for(&zones) > page->rows)
		drop_lightest_leaf(&zones);
	for (size_t i = 0; i < zones.count; i++)
		whole_ms = fmax(whole_ms, zones.at[i].ms);
	page_next_row(page);
	scene_text(page->scene, STYLE_HEADING, page->whole.left, page->y, page->label);
	scene_text_right(page->scene, STYLE_LABEL, page->whole.right, page->y, zones.count > 0 ? "ms" : FIGURE_DASH);
	for (size_t i = 0; i < zones.count; i++) {
		page_next_row(page);
		add_zone(page, &zones.at[i], whole_ms, palette_cause(cause));
	}
}

int section_gpu_zones_rows(const struct page *page)
{
	return rows_for(&page->view->gpu_zones);
}

void section_gpu_zones(struct page *page)
{
	add_tree(page, &page->view->gpu_zones, page->view->gpu_ms, CAUSE_GPU);
}

int section_cpu_zones_rows(const struct page *page)
{
	return rows_for(&page->view->cpu_zones);
}

void section_cpu_zones(struct page *page)
{
	add_tree(page, &page->view->cpu_zones, page->view->frame_ms, CAUSE_CPU);
}
