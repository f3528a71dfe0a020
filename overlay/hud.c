#include "overlay/hud.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/log.h"
#include "overlay/layout.h"
#include "overlay/paint.h"

struct hud {
	struct font *font;
	char font_path[PATH_MAX]; /* The path last asked for, even if that font failed to load. */
	uint32_t refused[32];     /* Hashes of the latest font paths that were logged as unusable. */
	size_t refused_count;

	struct reserved_rows reserved;
	struct scene scene;
	struct scene painted; /* The scene that `picture` shows, if the picture has pixels. */
	uint32_t *pixels;
	size_t pixel_capacity;
	struct hud_picture picture;
};

struct hud *hud_create(void)
{
	return calloc(1, sizeof(struct hud));
}

void hud_destroy(struct hud *hud)
{
	if (!hud)
		return;
	font_destroy(hud->font);
	free(hud->pixels);
	free(hud);
}

static bool is_first_refusal(struct hud *hud, const char *path)
{
	uint32_t hash = hash_string(path);

	for (size_t i = 0; i < COUNT_OF(hud->refused); i++)
		if (hud->refused[i] == hash)
			return false;
	hud->refused[hud->refused_count++ % COUNT_OF(hud->refused)] = hash;
	return true;
}

bool hud_load_font(struct hud *hud, const char path[PATH_MAX])
{
	const char *problem;

	if (hud->font && strcmp(path, hud->font_path) == 0)
		return true;
	memcpy(hud->font_path, path, sizeof(hud->font_path));
	hud->picture.pixels = NULL;
	font_destroy(hud->font);
	hud->font = font_create(path, &problem);
	if (!hud->font && *path) {
		if (is_first_refusal(hud, path))
			log_problem("cannot use the font %.500s: %s; the built-in font stands in", path, problem);
		hud->font = font_create("", &problem);
	}
	if (!hud->font && is_first_refusal(hud, ""))
		log_problem("the HUD is off: cannot use the built-in font: %s", problem);
	return hud->font != NULL;
}

/* The panel's size changes often. The buffer is allocated at twice the size, and shrinks only if far too large. */
static bool reserve_pixels(struct hud *hud, size_t count)
{
	if (count <= hud->pixel_capacity && count >= hud->pixel_capacity / 8)
		return true;
	free(hud->pixels);
	hud->pixels = reallocarray(NULL, 2 * count, sizeof(hud->pixels[0]));
	hud->pixel_capacity = hud->pixels ? 2 * count : 0;
	hud->picture.pixels = NULL;
	return hud->pixels != NULL;
}

const struct hud_picture *hud_paint(struct hud *hud, const struct live_view *view, const struct config *config,
                                    uint32_t image_width, uint32_t image_height)
{
	const struct box *panel = &hud->scene.panel;
	const struct content content = { view, config, &hud->reserved };

	if (config->mode == MODE_OFF || !hud_load_font(hud, config->font) ||
	    !layout_hud(&hud->scene, hud->font, &content, image_width, image_height) ||
	    !reserve_pixels(hud, (size_t)panel->width * panel->height))
		return NULL;
	/* A scene has no padding, and equal bytes paint equal pixels. */
	if (hud->picture.pixels && memcmp((char *)&hud->scene, (char *)&hud->painted, sizeof(hud->scene)) == 0)
		return &hud->picture;
	paint_scene(&hud->scene, hud->pixels);
	hud->painted = hud->scene;
	hud->picture = (struct hud_picture){
		.x = panel->x,
		.y = panel->y,
		.width = panel->width,
		.height = panel->height,
		.pixels = (const uint8_t *)hud->pixels,
		.serial = hud->picture.serial + 1,
	};
	return &hud->picture;
}
