/* The frame-time graph. Its scale fits the ordinary frames. A longer frame is clipped, and labelled with its length. */
#include <math.h>

#include "base/text.h"
#include "overlay/sections.h"

#define GRAPH_HEIGHT 58
#define SPIKE_LABELS_MAX 4
#define CEILING_MAX_MS 60000.0f

#define STYLE_AXIS ((struct style){ 7, COLOUR_LABEL })
#define STYLE_SPIKE ((struct style){ 7, COLOUR_FIGURE })

struct graph {
	struct scene *scene;
	const struct live_column *columns;
	int count;
	struct box plot;
	float ceiling_ms;
};

/* Rounds up to a value whose half is round too, since the axis also labels the middle. */
static float round_up_ms(float ms)
{
	static const int steps[] = { 10, 12, 16, 20, 24, 30, 40, 60, 80 };

	for (int tenths = 1;; tenths *= 10) {
		for (size_t i = 0; i < COUNT_OF(steps); i++) {
			float ceiling_ms = (float)(steps[i] * tenths) / 10;

			if (ceiling_ms >= fminf(ms, CEILING_MAX_MS))
				return ceiling_ms;
		}
	}
}

/* Returns the frame time at the top of the graph, or NAN if no column has data. */
static float find_ceiling_ms(const struct live_column *columns, int count)
{
	float sorted[LIVE_COLUMNS];
	int known = 0;

	for (int i = 0; i < count; i++) {
		if (!isfinite(columns[i].ms))
			continue;

		int at = known++;

		for (; at > 0 && sorted[at - 1] > columns[i].ms; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = columns[i].ms;
	}
	if (known == 0)
		return NAN;

	/* The `slow` flag cannot define a typical frame, since `slow_ms` can make every frame slow, or none. */
	float typical_ms = sorted[(known - 1) * 3 / 4], needed_ms = 1.4f * typical_ms;

	for (int i = 0; i < count; i++)
		if (columns[i].ms <= (columns[i].slow ? 1.8f : 2.5f) * typical_ms)
			needed_ms = fmaxf(needed_ms, 1.1f * columns[i].ms);
	return round_up_ms(needed_ms);
}

/* The newest column is at the right edge. */
static int column_left(const struct graph *graph, int column)
{
	return graph->plot.x + (LIVE_COLUMNS - graph->count + column) * graph->plot.width / LIVE_COLUMNS;
}

/* Returns a height from 0 to 1, or -1 if the time was not measured. */
static float height_share(const struct graph *graph, float ms)
{
	return isfinite(ms) && ms >= 0 ? fminf(ms / graph->ceiling_ms, 1) : -1;
}

static void add_column(const struct graph *graph, int index)
{
	const struct live_column *column = &graph->columns[index];
	const struct box *plot = &graph->plot;
	int height = (int)lroundf(height_share(graph, column->ms) * plot->height), left = column_left(graph, index);
	struct box box = { left, plot->y + plot->height - height, column_left(graph, index + 1) - left, height };

	if (column->slow) {
		/* A colour is hard to tell in a thinner stripe. */
		box.width = MAX(box.width, scene_px(graph->scene, 3));
		box.x = MIN(box.x, plot->x + plot->width - box.width);
	}
	scene_shape(graph->scene, column->slow ? (struct shape){ SHAPE_MARK, box, .colour = palette_cause(column->cause) }
	                                       : (struct shape){ SHAPE_PLAIN, box, .colour = COLOUR_FRAME });
}

static void add_columns(const struct graph *graph, bool slow)
{
	for (int i = 0; i < graph->count; i++)
		if (graph->columns[i].slow == slow)
			add_column(graph, i);
}

static void add_line(const struct graph *graph, enum line_name name, struct colour colour)
{
	float *points = graph->scene->lines[name];
	int empty = LIVE_COLUMNS - graph->count;

	for (int i = 0; i < empty; i++)
		points[i] = -1;
	for (int i = 0; i < graph->count; i++) {
		const struct live_column *column = &graph->columns[i];
		/* Where a column holds several frames, the line swings between the longest and the shortest. */
		float frame_ms = column->slow ? NAN : column->ms - (i % 2 ? column->spread_ms : 0);

		points[empty + i] = height_share(graph, name == LINE_GPU ? column->gpu_ms : frame_ms);
	}
	scene_shape(graph->scene,
	            (struct shape){ .kind = SHAPE_LINE, .box = graph->plot, .colour = colour, .index = name });
}

static void add_axis(const struct graph *graph, int right)
{
	const struct box *plot = &graph->plot;
	int size = scene_px(graph->scene, STYLE_AXIS.size), middle = plot->y + plot->height / 2;
	struct box rule = { plot->x, middle, plot->width, scene_px(graph->scene, 0.7f) };
	bool seconds = graph->ceiling_ms >= 1000;
	float top = seconds ? graph->ceiling_ms / 1000 : graph->ceiling_ms;
	char buffer[16];

	scene_shape(graph->scene, (struct shape){ SHAPE_PLAIN, rule, .colour = COLOUR_RULE });
	TEXT_PRINT(buffer, "%g", top);
	scene_text_right(graph->scene, STYLE_AXIS, right, plot->y + size, buffer);
	TEXT_PRINT(buffer, "%g", top / 2);
	scene_text_right(graph->scene, STYLE_AXIS, right, middle + size / 2 + 1, buffer);
	scene_text_right(graph->scene, STYLE_AXIS, right, plot->y + plot->height, seconds ? "s" : "ms");
}

/* Labels the clipped frames, longest first. A label that would touch another label is left out. */
static void add_spike_labels(const struct graph *graph, int baseline)
{
	const struct box *plot = &graph->plot;
	struct box labels[SPIKE_LABELS_MAX] = { { 0 } };
	bool seen[LIVE_COLUMNS] = { false };
	int gap = scene_px(graph->scene, 5);

	for (int label_count = 0; label_count < SPIKE_LABELS_MAX;) {
		int longest = -1;

		for (int i = 0; i < graph->count; i++)
			if (!seen[i] && graph->columns[i].ms > (longest < 0 ? graph->ceiling_ms : graph->columns[longest].ms))
				longest = i;
		if (longest < 0)
			return;
		seen[longest] = true;

		struct figure length = figure_duration(graph->columns[longest].ms);
		char buffer[sizeof(length.number) + sizeof(" ms")];

		TEXT_PRINT(buffer, "%s %s", length.number, length.unit);

		int width = scene_text_width(graph->scene, STYLE_SPIKE, buffer);
		int left = CLAMP(column_left(graph, longest + 1) - width / 2, plot->x, plot->x + plot->width - width);
		bool clear = true;

		for (int i = 0; i < label_count; i++)
			clear = clear && (left + width + gap <= labels[i].x || labels[i].x + labels[i].width + gap <= left);
		if (clear) {
			labels[label_count++] = (struct box){ .x = left, .width = width };
			scene_text(graph->scene, STYLE_SPIKE, left, baseline, buffer);
		}
	}
}

void section_graph(struct page *page)
{
	struct scene *scene = page->scene;
	const struct live_view *view = page->view;
	struct box box = { page->whole.left, page->y + page_px(page, 7), page->whole.right - page->whole.left,
		               page_px(page, GRAPH_HEIGHT) };
	int label_size = scene_px(scene, STYLE_SPIKE.size), strip = label_size + scene_px(scene, 3);
	int axis_width = scene_text_width(scene, STYLE_AXIS, "000") + scene_px(scene, 2);
	struct graph graph = {
		.scene = scene,
		.columns = view->columns,
		.count = (int)view->column_count,
		.plot = { box.x, box.y + strip, box.width - axis_width, box.height - strip },
		.ceiling_ms = find_ceiling_ms(view->columns, (int)view->column_count),
	};

	page->y = box.y + box.height;
	scene_shape(scene, (struct shape){ SHAPE_PLAIN, graph.plot, .colour = COLOUR_PLOT });
	if (isnan(graph.ceiling_ms))
		return;
	add_columns(&graph, false);
	add_axis(&graph, box.x + box.width);
	add_line(&graph, LINE_FRAME, COLOUR_FRAME_TOP);
	add_columns(&graph, true);
	add_line(&graph, LINE_GPU, palette_cause(CAUSE_GPU));
	add_spike_labels(&graph, box.y + label_size);
}
