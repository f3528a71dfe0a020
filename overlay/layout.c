#include "overlay/layout.h"

#include <math.h>

#include "base/text.h"
#include "overlay/panels.h"

#define ROWS_AT_SCALE_1 720.0
/* Small capitals are 8 pixels high at scale 1, so eighths keep them whole. */
#define SCALE_STEP 0.125f
#define SCALE_AUTO_MIN 0.875f
#define SCALE_SHRUNK_MIN 0.75f
#define SCALE_MIN 0.25f
#define SCALE_MAX 16.0f
#define MARGIN 8
/* No Vulkan image is this large, and sums of such lengths fit an int. */
#define IMAGE_SIDE_MAX (1u << 24)

typedef bool panel_function(const struct sketch *sketch, const struct content *content, struct room room);

static float wanted_scale(const struct config *config, uint32_t image_height)
{
	if (config->scale > 0)
		return (float)CLAMP(config->scale, SCALE_MIN, SCALE_MAX);

	float scale = roundf((float)(image_height / ROWS_AT_SCALE_1) / SCALE_STEP) * SCALE_STEP;

	return CLAMP(scale, SCALE_AUTO_MIN, SCALE_MAX);
}

/* "REC 1:05 · Captured", on the side away from the corner, so that the rest stays where it is. */
static void add_status_line(const struct sketch *sketch, const struct live_view *view, struct room room)
{
	struct box *panel = &sketch->scene->panel;
	int height = sketch_px(sketch, STATUS_HEIGHT), x = sketch_px(sketch, 8), right = panel->width - x,
		dot = sketch_px(sketch, 8);
	int baseline = room.at_bottom ? sketch_px(sketch, 15) : panel->height + sketch_px(sketch, 10);

	if ((!view->recording && !view->notice[0]) || panel->height + height > room.height)
		return;
	if (room.at_bottom)
		sketch_move(sketch, 0, 0, height);
	panel->height += height;
	if (view->recording) {
		char buffer[32];
		int seconds = (int)(view->recorded_ns / NS_PER_S);

		sketch_shape(sketch,
		             (struct shape){ SHAPE_MARK, { x, baseline - dot, dot, dot }, COLOUR_RECORDING, dot / 2, 0 });
		TEXT_PRINT(buffer, "REC %d:%02d", seconds / 60, seconds % 60);
		x = sketch_text(sketch, STYLE_FIGURE, x + sketch_swatch_width(sketch, STYLE_FIGURE), baseline, buffer) + dot;
	}
	if (view->notice[0])
		sketch_text_cut(sketch, STYLE_LABEL, x, right, baseline, view->notice);
}

static bool place(const struct sketch *sketch, panel_function *panel, const struct content *content, struct room image)
{
	struct box *box = &sketch->scene->panel;
	int margin = sketch_px(sketch, MARGIN);
	struct room room = image;

	room.width -= 2 * margin;
	room.height -= 2 * margin;
	if (!panel(sketch, content, room))
		return false;
	add_status_line(sketch, content->view, room);
	box->x = image.at_right ? image.width - margin - box->width : margin;
	box->y = image.at_bottom ? image.height - margin - box->height : margin;
	return true;
}

static bool shrink_to_fit(const struct sketch *sketch, panel_function *panel, const struct content *content,
                          struct room image, float scale)
{
	for (;;) {
		sketch->scene->scale = scale;
		sketch_clear(sketch);
		if (place(sketch, panel, content, image))
			return true;
		if (scale <= SCALE_SHRUNK_MIN)
			return false;
		scale = fmaxf(floorf(scale * 0.9f / SCALE_STEP) * SCALE_STEP, SCALE_SHRUNK_MIN);
	}
}

bool layout_hud(struct scene *scene, struct font *font, const struct content *content, uint32_t image_width,
                uint32_t image_height)
{
	const struct config *config = content->config;
	struct sketch sketch = { scene, font };
	struct room image = {
		.width = MIN(image_width, IMAGE_SIDE_MAX),
		.height = MIN(image_height, IMAGE_SIDE_MAX),
		.at_right = config->position == POSITION_TOP_RIGHT || config->position == POSITION_BOTTOM_RIGHT,
		.at_bottom = config->position == POSITION_BOTTOM_LEFT || config->position == POSITION_BOTTOM_RIGHT,
	};
	float scale = wanted_scale(config, image_height);

	held_update(content->held, config, content->view);

	const struct row_list *list = &content->held->list;
	panel_function *panel = list->is_line ? panel_line : panel_full;
	bool fits = (list->count > 0 && shrink_to_fit(&sketch, panel, content, image, scale)) ||
	            (config->mode != MODE_OFF && shrink_to_fit(&sketch, panel_fps, content, image, scale));

	scene->opacity = (float)CLAMP(config->opacity, 0, 1);
	return fits;
}
