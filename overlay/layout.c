#include "overlay/layout.h"

#include <math.h>

#include "base/text.h"

#define ROWS_AT_SCALE_1 720.0
/* A label's capitals are 8 pixels high at scale 1. A scale in eighths keeps that height a whole number. */
#define SCALE_STEP 0.125f
#define SCALE_AUTO_MIN 0.875f
#define SCALE_SHRUNK_MIN 0.75f
#define SCALE_MIN 0.25f
#define SCALE_MAX 16.0f
#define MARGIN 8
/* No Vulkan image is this large. The limit keeps sums of lengths within an int. */
#define IMAGE_SIDE_MAX (1u << 24)

typedef bool panel_function(struct scene *scene, const struct content *content, struct room room);

static float wanted_scale(const struct config *config, uint32_t image_height)
{
	if (config->scale > 0)
		return (float)CLAMP(config->scale, SCALE_MIN, SCALE_MAX);

	float scale = roundf((float)(image_height / ROWS_AT_SCALE_1) / SCALE_STEP) * SCALE_STEP;

	return CLAMP(scale, SCALE_AUTO_MIN, SCALE_MAX);
}

/* Adds "REC 1:05 · Captured" on the side away from the screen's corner, so that the other rows do not move. */
static void add_status_line(struct scene *scene, const struct live_view *view, struct room room)
{
	struct box *panel = &scene->panel;
	int height = scene_px(scene, STATUS_HEIGHT), x = scene_px(scene, 8), right = panel->width - x,
		dot = scene_px(scene, 8);
	int baseline = room.at_bottom ? scene_px(scene, 15) : panel->height + scene_px(scene, 10);

	if ((!view->recording && !view->notice[0]) || panel->height + height > room.height)
		return;
	if (room.at_bottom)
		scene_move(scene, 0, 0, height);
	panel->height += height;
	if (view->recording) {
		char buffer[32];
		int seconds = (int)(view->recorded_ns / NS_PER_S);

		scene_shape(scene, (struct shape){ SHAPE_MARK, { x, baseline - dot, dot, dot }, COLOUR_RECORDING, dot / 2, 0 });
		TEXT_PRINT(buffer, "REC %d:%02d", seconds / 60, seconds % 60);
		x = scene_text(scene, STYLE_FIGURE, x + scene_swatch_width(scene, STYLE_FIGURE), baseline, buffer) + dot;
	}
	if (view->notice[0])
		scene_text_cut(scene, STYLE_LABEL, x, right, baseline, view->notice);
}

static bool place(struct scene *scene, panel_function *panel, const struct content *content, struct room image)
{
	struct box *box = &scene->panel;
	int margin = scene_px(scene, MARGIN);
	struct room room = image;

	room.width -= 2 * margin;
	room.height -= 2 * margin;
	if (!panel(scene, content, room))
		return false;
	add_status_line(scene, content->view, room);
	box->x = image.at_right ? image.width - margin - box->width : margin;
	box->y = image.at_bottom ? image.height - margin - box->height : margin;
	return true;
}

static bool shrink_to_fit(struct scene *scene, panel_function *panel, const struct content *content, struct room image,
                          float scale)
{
	for (;;) {
		scene->scale = scale;
		scene_clear(scene);
		if (place(scene, panel, content, image))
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
	struct room image = {
		.width = MIN(image_width, IMAGE_SIDE_MAX),
		.height = MIN(image_height, IMAGE_SIDE_MAX),
		.at_right = config->position == POSITION_TOP_RIGHT || config->position == POSITION_BOTTOM_RIGHT,
		.at_bottom = config->position == POSITION_BOTTOM_LEFT || config->position == POSITION_BOTTOM_RIGHT,
	};
	float scale = wanted_scale(config, image_height);

	scene->font = font;
	scene->opacity = (float)CLAMP(config->opacity, 0, 1);
	rows_reserve(content->reserved, config, content->view);

	const struct row_list *list = &content->reserved->list;
	panel_function *panel = list->is_line ? panel_line : panel_full;

	return (list->count > 0 && shrink_to_fit(scene, panel, content, image, scale)) ||
	       (config->mode != MODE_OFF && shrink_to_fit(scene, panel_fps, content, image, scale));
}
