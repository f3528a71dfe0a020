/* The sections that show only a few figures each. */
#include <math.h>

#include "overlay/sections.h"

void section_rate(struct page *page)
{
	struct scene *scene = page->scene;
	struct figure fps = figure_real(page->view->fps, "fps");
	struct style style = STYLE_FPS;
	const char *unit = page_text_width(page, "fps") > page_text_width(page, "ms") ? "fps" : "ms";
	int width = scene_text_width(scene, style, FPS_PATTERN), right = page->whole.left + width;

	page_next_row(page);
	page_cell(page, page->halves[1], "Frame", figure_ms(page->view->frame_ms), unit);
	page_next_row(page);
	page_cell(page, page->halves[1], "1% low", figure_real(page->view->low_1, "fps"), unit);
	while (style.size > 1 && scene_text_width(scene, style, fps.number) > width)
		style.size--;
	scene_text_right(scene, style, right, page->y, fps.number);
	scene_text(scene, STYLE_FPS_UNIT, right + page_px(page, 4), page->y, fps.unit);
}

void section_processors(struct page *page)
{
	page->y += page_px(page, SECTION_GAP);
	page_cell(page, page->halves[0], "CPU", figure_ms(page->view->cpu_ms), "ms");
	page_cell(page, page->halves[1], "GPU", figure_ms(page->view->gpu_ms), "ms");

	/* A short stroke in the colour of the graph's GPU line, as a legend. */
	struct box key = { page->halves[1].left + page_text_width(page, "GPU") + page_px(page, 4),
		               page->y - page_px(page, 5), page_px(page, 10), page_px(page, 2) };

	if (page->view->gpu_ms >= 0)
		scene_shape(page->scene, (struct shape){ SHAPE_MARK, key, .colour = palette_cause(CAUSE_GPU) });
}

int section_idle_rows(const struct page *page)
{
	return page->view->gpu.idle.frames > 0;
}

/* Returns the x at which the widest possible figure would start. */
static int add_idle_time(const struct page *page, int right, double ms, const char *unit)
{
	struct figure figure = figure_ms(ms);
	int unit_width = page_text_width(page, unit);

	figure.unit = unit;
	page_figure(page, right, unit_width, figure);
	return right - unit_width - page_px(page, UNIT_GAP) - page_text_width(page, " " FIGURE_WIDEST);
}

void section_idle(struct page *page)
{
	const struct gpu_idle *idle = &page->view->gpu.idle;
	double frames = idle->frames > 0 ? (double)idle->frames : NAN;
	int right = page->whole.right;

	page_next_row(page);
	scene_text(page->scene, STYLE_LABEL, page->whole.left, page->y, page->label);
	right = add_idle_time(page, right, ns_to_ms(idle->queued_ns) / frames, "ms queued");
	add_idle_time(page, right, ns_to_ms(idle->starved_ns) / frames, "ms starved");
}

void section_work(struct page *page)
{
	const struct live_view *view = page->view;
	bool counted = view->vram_counted && view->vram_used_bytes >= 0;

	page_next_row(page);
	page_cell(page, page->halves[0], "Submits", figure_real(view->submits, ""), "");
	page_cell(page, page->halves[1], counted ? "VRAM*" : "VRAM",
	          figure_memory(view->vram_used_bytes, view->vram_budget_bytes), "MiB");
	page_next_row(page);
	page_cell(page, page->halves[0], "Compiles", figure_count(view->compiles), "");
	page_cell(page, page->halves[1], "RAM", figure_memory(view->ram_bytes, ABSENT), "MiB");
}
