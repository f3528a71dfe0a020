/* Lays a view out, and finds things in the scene. */
#pragma once

#include <string.h>

#include "base/macros.h"
#include "overlay/layout.h"
#include "tests/unit/overlay/views.h"
#include "tests/unit/unit.h"

static struct font *font;
static struct scene scene;
static struct config config;
static struct reserved_rows reserved;

static inline bool lay_out_in(const struct live_view *view, enum hud_mode mode, uint32_t width, uint32_t height)
{
	config.mode = mode;
	return layout_hud(&scene, font, &(struct content){ view, &config, &reserved }, width, height);
}

static inline void lay_out(const struct live_view *view, enum hud_mode mode)
{
	assert_true(lay_out_in(view, mode, 1280, 720));
}

static inline const char *text_of(const struct shape *shape)
{
	return shape->kind == SHAPE_TEXT ? &scene.strings[shape->index] : "";
}

static inline int count_texts(const char *part)
{
	int count = 0;

	for (int i = 0; i < scene.shape_count; i++)
		count += strstr(text_of(&scene.shapes[i]), part) != NULL;
	return count;
}

/* Returns the box of the text, in the coordinates of the game's image. */
static inline struct box box_of(const char *text)
{
	for (int i = 0; i < scene.shape_count; i++) {
		struct box box = scene.shapes[i].box;

		if (strcmp(text_of(&scene.shapes[i]), text) == 0)
			return (struct box){ scene.panel.x + box.x, scene.panel.y + box.y, box.width, box.height };
	}
	fail_msg("no text is \"%s\"", text);
	return (struct box){ 0 };
}

static inline void assert_is_at(const char *text, struct box expected)
{
	struct box box = box_of(text);

	assert_memory_equal(&box, &expected, sizeof(box));
}

static inline bool lies_within(struct box box, int64_t width, int64_t height)
{
	return box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height;
}

static inline bool overlap(struct box one, struct box other)
{
	return one.x < other.x + other.width && other.x < one.x + one.width && one.y < other.y + other.height &&
	       other.y < one.y + one.height;
}

static inline bool is_bar_behind(int shape, int text)
{
	return shape == text - 1 && scene.shapes[shape].kind == SHAPE_PLAIN && scene.shapes[shape].radius > 0;
}

static inline void assert_fits_without_overlap(uint32_t width, uint32_t height)
{
	assert_true(lies_within(scene.panel, width, height));
	assert_in_range(scene.shape_count, 1, COUNT_OF(scene.shapes) - 1);
	assert_in_range(scene.string_bytes, 1, sizeof(scene.strings) - 3 * (size_t)ZONE_NAME_BYTES);
	for (int i = 0; i < scene.shape_count; i++) {
		const struct shape *shape = &scene.shapes[i];
		struct box box = shape->box;

		/* Makes the box include the descenders. */
		box.height += shape->kind == SHAPE_TEXT ? box.height / 4 : 0;
		if (!lies_within(box, scene.panel.width, scene.panel.height))
			fail_msg("\"%s\" leaves the panel at scale %g", text_of(shape), scene.scale);
		for (int j = 0; j < scene.shape_count && shape->kind == SHAPE_TEXT; j++)
			if (j != i && !is_bar_behind(j, i) && overlap(box, scene.shapes[j].box))
				fail_msg("\"%s\" meets \"%s\" at scale %g", text_of(shape), text_of(&scene.shapes[j]), scene.scale);
	}
}

static inline int reset(__attribute__((unused)) void **state)
{
	config = (struct config){ 0 };
	reserved = (struct reserved_rows){ 0 };
	return 0;
}

static inline int load_font(__attribute__((unused)) void **state)
{
	const char *problem;

	font = font_create("", &problem);
	return font ? 0 : -1;
}

static inline int free_font(__attribute__((unused)) void **state)
{
	font_destroy(font);
	return 0;
}
