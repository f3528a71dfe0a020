/* The `full` mode. Columns are measured on the widest text that they can hold, never on what they hold now. */
#include <math.h>

#include "base/text.h"
#include "overlay/figure.h"
#include "overlay/panels.h"

#define PADDING 10
#define HALF_WIDTH_MIN 100
#define GUTTER 12
#define ROW_HEIGHT 13
#define SECTION_GAP 14
#define UNIT_GAP 3
#define GRAPH_HEIGHT 58
#define LEGEND_PARTS 4
#define SLOW_ROWS 3

/* A frame rate of four digits is set smaller, so that the usual ones need not stand off the edge to leave it room. */
#define FPS_PATTERN "00.0"

#define STYLE_FPS ((struct style){ 21, COLOUR_FIGURE })
#define STYLE_FPS_UNIT ((struct style){ 9, COLOUR_LABEL })

struct column {
	int left, right;
};

/* The panel, filled from top to bottom. */
struct page {
	const struct sketch *sketch;
	const struct live_view *view;
	struct column whole, halves[2];
	int y; /* The bottom, or the baseline, of what was added last. */
};

static int px(const struct page *page, float length)
{
	return sketch_px(page->sketch, length);
}

static int text_width(const struct page *page, const char *text)
{
	return sketch_width(page->sketch, STYLE_FIGURE, text);
}

static void set_columns(struct page *page)
{
	const struct sketch *sketch = page->sketch;
	int swatch = sketch_swatch_width(sketch, STYLE_LABEL);
	int legend = swatch + sketch_cause_width(sketch, STYLE_LABEL) + text_width(page, " 000%");
	int fps = sketch_width(sketch, STYLE_FPS, FPS_PATTERN) + sketch_width(sketch, STYLE_FPS_UNIT, " fps");
	int counts = text_width(page, "Compiles " FIGURE_WIDEST_COUNT);
	int memory = text_width(page, "VRAM* " FIGURE_WIDEST_MEMORY "MiB") + px(page, UNIT_GAP);
	int least = MAX(px(page, HALF_WIDTH_MIN), legend);
	int left = px(page, PADDING), right = left + MAX(least, MAX(fps, counts));

	page->halves[0] = (struct column){ left, right };
	right += px(page, GUTTER);
	page->halves[1] = (struct column){ right, right + MAX(least, memory) };
	page->whole = (struct column){ left, page->halves[1].right };
}

/* The unit starts `unit_width` from the right, and the number ends before it. */
static void add_figure(const struct page *page, int right, int unit_width, struct figure figure)
{
	if (unit_width > 0) {
		sketch_text(page->sketch, STYLE_LABEL, right - unit_width, page->y, figure.unit);
		right -= unit_width + px(page, UNIT_GAP);
	}
	sketch_text_right(page->sketch, STYLE_FIGURE, right, page->y, figure.number);
}

static void add_cell(const struct page *page, struct column column, const char *label, struct figure figure,
                     const char *widest_unit)
{
	sketch_text(page->sketch, STYLE_LABEL, column.left, page->y, label);
	add_figure(page, column.right, text_width(page, widest_unit), figure);
}

static void add_rule(struct page *page)
{
	struct box box = { page->whole.left, page->y + px(page, 6), page->whole.right - page->whole.left, px(page, 0.7f) };

	sketch_shape(page->sketch, (struct shape){ .kind = SHAPE_PLAIN, .box = box, .colour = COLOUR_RULE });
	page->y = box.y;
}

static void add_header(struct page *page)
{
	const struct sketch *sketch = page->sketch;
	struct figure fps = figure_real(page->view->fps, "fps");
	struct style style = STYLE_FPS;
	const char *unit = text_width(page, "fps") > text_width(page, "ms") ? "fps" : "ms";
	int width = sketch_width(sketch, style, FPS_PATTERN), right = page->whole.left + width;

	page->y = px(page, PADDING) + px(page, STYLE_LABEL.size);
	add_cell(page, page->halves[1], "Frame", figure_ms(page->view->frame_ms), unit);
	page->y += px(page, ROW_HEIGHT);
	add_cell(page, page->halves[1], "1% low", figure_real(page->view->low_1, "fps"), unit);
	while (style.size > 1 && sketch_width(sketch, style, fps.number) > width)
		style.size--;
	sketch_text_right(sketch, style, right, page->y, fps.number);
	sketch_text(sketch, STYLE_FPS_UNIT, right + px(page, 4), page->y, fps.unit);
}

static void add_graph(struct page *page)
{
	struct box box = { page->whole.left, page->y + px(page, 7), page->whole.right - page->whole.left,
		               px(page, GRAPH_HEIGHT) };

	graph_sketch(page->sketch, page->view, box);
	page->y = box.y + box.height;
}

static void add_processors(struct page *page)
{
	page->y += px(page, SECTION_GAP);
	add_cell(page, page->halves[0], "CPU", figure_ms(page->view->cpu_ms), "ms");
	add_cell(page, page->halves[1], "GPU", figure_ms(page->view->gpu_ms), "ms");

	/* The key to the graph's line. */
	struct box key = { page->halves[1].left + text_width(page, "GPU") + px(page, 4), page->y - px(page, 5),
		               px(page, 10), px(page, 2) };

	if (page->view->gpu_ms >= 0)
		sketch_shape(page->sketch,
		             (struct shape){ .kind = SHAPE_MARK, .box = key, .colour = palette_cause(CAUSE_GPU) });
}

static void add_verdict(struct page *page)
{
	static const char *const verdicts[] = {
		[BOUND_UNKNOWN] = FIGURE_DASH,
		[BOUND_PACE] = "Paced",
		[BOUND_GPU] = "GPU-bound",
		[BOUND_CPU] = "CPU-bound",
	};

	page->y += px(page, SECTION_GAP);
	sketch_text(page->sketch, STYLE_LABEL, page->whole.left, page->y, "Where the time goes");
	sketch_text_right(page->sketch, STYLE_FIGURE, page->whole.right, page->y, verdicts[page->view->bound]);
}

/* All 0 if no time has been measured. */
static void find_shares(const struct parts *parts, double shares[CAUSE_COUNT])
{
	double total = 0;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		total += shares[cause] = (double)MAX(parts->ns[cause], 0);
	for (enum cause cause = 0; cause < CAUSE_COUNT && total > 0; cause++)
		shares[cause] /= total;
}

static void add_bar(struct page *page, const double shares[CAUSE_COUNT])
{
	int width = page->whole.right - page->whole.left, gap = px(page, 1), start = 0;
	struct shape part = { .kind = SHAPE_MARK, .radius = px(page, 1.5f) };
	double sum = 0;

	part.box = (struct box){ page->whole.left, page->y + px(page, 6), width, px(page, 6) };
	page->y = part.box.y + part.box.height;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		sum += shares[cause];

		int end = (int)lround(sum * (width + gap));

		if (shares[cause] * width < 1 || end - start <= gap)
			continue;
		part.box.x = page->whole.left + start;
		part.box.width = end - start - gap;
		part.colour = palette_cause(cause);
		sketch_shape(page->sketch, part);
		start = end;
	}
	if (start == 0)
		sketch_shape(page->sketch, (struct shape){ SHAPE_PLAIN, part.box, COLOUR_RULE, part.radius, 0 });
}

static bool is_in_legend(const double shares[CAUSE_COUNT], enum cause cause)
{
	int larger = 0;

	for (enum cause other = 0; other < CAUSE_COUNT; other++)
		larger += other < cause ? shares[other] >= shares[cause] : shares[other] > shares[cause];
	return larger < LEGEND_PARTS && shares[cause] > 0;
}

/* In the bar's order rather than by size, so that two near-equal parts do not keep changing places. */
static void add_legend(struct page *page, const double shares[CAUSE_COUNT])
{
	int top = page->y, shown = 0;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		if (!is_in_legend(shares, cause))
			continue;

		struct column column = page->halves[shown % 2];
		int baseline = top + (shown / 2 + 1) * px(page, ROW_HEIGHT);
		int name_left = sketch_swatch(page->sketch, STYLE_LABEL, column.left, baseline, cause);
		int number_right = sketch_text_right(page->sketch, STYLE_LABEL, column.right, baseline, "%");

		sketch_text(page->sketch, STYLE_LABEL, name_left, baseline, cause_name(cause));
		sketch_text_right(page->sketch, STYLE_FIGURE, number_right, baseline,
		                  shares[cause] < 0.01 ? "<1" : figure_count(lround(100 * shares[cause])).number);
		shown++;
	}
	page->y = top + LEGEND_PARTS / 2 * px(page, ROW_HEIGHT);
}

static void add_work_and_memory(struct page *page)
{
	const struct live_view *view = page->view;
	bool counted = view->vram_counted && view->vram_used_bytes >= 0;

	page->y += px(page, SECTION_GAP);
	add_cell(page, page->halves[0], "Submits", figure_real(view->submits, ""), "");
	add_cell(page, page->halves[1], counted ? "VRAM*" : "VRAM",
	         figure_memory(view->vram_used_bytes, view->vram_budget_bytes), "MiB");
	page->y += px(page, ROW_HEIGHT);
	add_cell(page, page->halves[0], "Compiles", figure_count(view->compiles), "");
	add_cell(page, page->halves[1], "RAM", figure_memory(view->ram_bytes, ABSENT), "MiB");
}

static void add_slow_frame(const struct page *page, const struct live_slow *slow)
{
	const struct sketch *sketch = page->sketch;
	struct figure age = figure_age(slow->age_ns);
	int unit_width = text_width(page, "ms"), gap = px(page, 6);
	int x = page->whole.left + text_width(page, "000") + px(page, UNIT_GAP) + unit_width;
	char buffer[sizeof(age.number) + sizeof(" min")];
	struct text text = TEXT_ON(buffer);

	add_figure(page, x, unit_width, figure_duration(ns_to_ms(slow->length_ns)));
	x = sketch_swatch(sketch, STYLE_FIGURE, x + gap, page->y, slow->cause);
	x = sketch_text(sketch, STYLE_FIGURE, x, page->y, cause_name(slow->cause));
	sketch_text_cut(sketch, STYLE_LABEL, x + gap, page->whole.right - text_width(page, " 00 min"), page->y,
	                slow->brief);
	text_format(&text, "%s %s", age.number, age.unit);
	sketch_text_right(sketch, STYLE_LABEL, page->whole.right, page->y, buffer);
}

/* Returns where the list would end with all of its rows. */
static int add_slow_frames(struct page *page)
{
	page->y += px(page, SECTION_GAP);

	int x = sketch_text(page->sketch, STYLE_LABEL, page->whole.left, page->y, "Slow frames");

	sketch_text(page->sketch, STYLE_FIGURE, x + px(page, 6), page->y, figure_count(page->view->slow_frames).number);
	if (page->view->slow_count > 0)
		sketch_text_right(page->sketch, STYLE_LABEL, page->whole.right, page->y, "ago");

	int end = page->y + SLOW_ROWS * px(page, ROW_HEIGHT);

	for (size_t i = 0; i < page->view->slow_count && i < SLOW_ROWS; i++) {
		page->y += px(page, ROW_HEIGHT);
		add_slow_frame(page, &page->view->slow[i]);
	}
	return end;
}

bool panel_full(const struct sketch *sketch, const struct live_view *view, struct room room)
{
	struct page page = { .sketch = sketch, .view = view };
	double shares[CAUSE_COUNT];

	find_shares(&view->parts, shares);
	set_columns(&page);
	add_header(&page);
	add_graph(&page);
	add_processors(&page);
	add_rule(&page);
	add_verdict(&page);
	add_bar(&page, shares);
	add_legend(&page, shares);
	add_rule(&page);
	add_work_and_memory(&page);
	add_rule(&page);

	int end = add_slow_frames(&page), padding = px(&page, PADDING);

	/* Against the bottom edge, a list that grew would push every figure up. */
	sketch->scene->panel.height = (room.at_bottom ? end : page.y) + padding;
	sketch->scene->panel.width = page.whole.right + padding;
	return sketch->scene->panel.width <= room.width && end + padding <= room.height;
}
