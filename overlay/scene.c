#include "overlay/scene.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* The name of a zone, even if each of its bytes becomes the three of U+FFFD. */
#define CUT_TEXT_BYTES (3 * (size_t)ZONE_NAME_BYTES)

/* A scene has no padding, and equal bits paint equal pixels. */
bool scene_equal(const struct scene *one, const struct scene *other)
{
	return memcmp((const char *)one, (const char *)other, sizeof(*one)) == 0;
}

void sketch_clear(const struct sketch *sketch)
{
	float scale = sketch->scene->scale;

	memset(sketch->scene, 0, sizeof(*sketch->scene));
	sketch->scene->scale = scale;
}

int sketch_px(const struct sketch *sketch, float length)
{
	return (int)fmaxf(1, roundf(length * sketch->scene->scale));
}

int sketch_width(const struct sketch *sketch, struct style style, const char *text)
{
	return font_width(sketch->font, sketch_px(sketch, style.size), text);
}

int sketch_cause_width(const struct sketch *sketch, struct style style)
{
	int widest = 0;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		int width = sketch_width(sketch, style, cause_name(cause));

		widest = MAX(widest, width);
	}
	return widest;
}

void sketch_shape(const struct sketch *sketch, struct shape shape)
{
	struct scene *scene = sketch->scene;

	if (shape.box.width > 0 && shape.box.height > 0 && scene->shape_count < (int)COUNT_OF(scene->shapes))
		scene->shapes[scene->shape_count++] = shape;
}

int sketch_text(const struct sketch *sketch, struct style style, int left, int baseline, const char *text)
{
	struct scene *scene = sketch->scene;
	int size = sketch_px(sketch, style.size), width = sketch_width(sketch, style, text);
	size_t bytes = strlen(text) + 1;

	if (scene->string_bytes + bytes > sizeof(scene->strings))
		return left;
	sketch_shape(sketch, (struct shape){ .kind = SHAPE_TEXT,
	                                     .box = { left, baseline - size, width, size },
	                                     .colour = style.colour,
	                                     .index = scene->string_bytes });
	memcpy(&scene->strings[scene->string_bytes], text, bytes);
	scene->string_bytes += bytes;
	return left + width;
}

int sketch_text_right(const struct sketch *sketch, struct style style, int right, int baseline, const char *text)
{
	int left = right - sketch_width(sketch, style, text);

	sketch_text(sketch, style, left, baseline, text);
	return left;
}

int sketch_text_cut(const struct sketch *sketch, struct style style, int left, int right, int baseline,
                    const char *text)
{
	static const char ellipsis[] = "…";
	char shown[CUT_TEXT_BYTES + sizeof(ellipsis)];

	text_copy_plain(shown, CUT_TEXT_BYTES, text);
	for (size_t length = strlen(shown); left + sketch_width(sketch, style, shown) > right;) {
		if (length == 0)
			return left;
		do
			length--;
		while (length > 0 && (((unsigned char)shown[length] & 0xC0) == 0x80 || shown[length - 1] == ' '));
		memcpy(&shown[length], ellipsis, sizeof(ellipsis));
	}
	return sketch_text(sketch, style, left, baseline, shown);
}

int sketch_swatch_width(const struct sketch *sketch, struct style style)
{
	return sketch_px(sketch, style.size) + sketch_px(sketch, 5);
}

int sketch_swatch(const struct sketch *sketch, struct style style, int left, int baseline, enum cause cause)
{
	int size = sketch_px(sketch, style.size);

	sketch_shape(sketch, (struct shape){ .kind = SHAPE_MARK,
	                                     .box = { left, baseline - size, size, size },
	                                     .colour = palette_cause(cause),
	                                     .radius = sketch_px(sketch, 2) });
	return left + sketch_swatch_width(sketch, style);
}

void sketch_move(const struct sketch *sketch, int first, int right, int down)
{
	for (int i = first; i < sketch->scene->shape_count; i++) {
		sketch->scene->shapes[i].box.x += right;
		sketch->scene->shapes[i].box.y += down;
	}
}
