/* What the HUD shows, as a list of shapes in pixels from the panel's top left corner, back to front. A plain value. */
#pragma once

#include "core/live.h"
#include "fonts/font.h"
#include "overlay/palette.h"

struct box {
	int x, y, width, height;
};

enum shape_kind {
	SHAPE_PLAIN, /* A rectangle that may be lost against the game: a rule, a background. */
	SHAPE_MARK,  /* A rectangle that stays visible however faint the panel. */
	SHAPE_TEXT,  /* Its box runs from the top of a capital to the baseline. */
	SHAPE_LINE,  /* Through one of the scene's `lines`, spread over its box. */
};

enum line_name {
	LINE_FRAME,
	LINE_GPU,
	LINE_COUNT,
};

struct shape {
	enum shape_kind kind;
	struct box box;
	struct colour colour;
	int radius; /* Of a rectangle's corners. */
	int index;  /* Into `strings` or `lines`. */
};

struct scene {
	struct font *font; /* Not owned. */
	float scale;
	float opacity;
	struct box panel; /* In the game's image. */
	int shape_count;
	int string_bytes;
	struct shape shapes[LIVE_COLUMNS + 448];
	char strings[12288];
	float lines[LINE_COUNT][LIVE_COLUMNS]; /* From 0 at the box's bottom to 1 at its top; negative for a gap. */
};

/* Sizes are at scale 1, which suits 720 rows. */
struct style {
	float size;
	struct colour colour;
};

#define STYLE_LABEL ((struct style){ 8, COLOUR_LABEL })
#define STYLE_FIGURE ((struct style){ 8, COLOUR_FIGURE })

/* Leaves only the scale. */
void scene_clear(struct scene *scene);
/* A length at the scene's scale: at least one pixel. */
int scene_px(const struct scene *scene, float length);
int scene_text_width(const struct scene *scene, struct style style, const char *text);
/* Of the longest name of a cause. */
int scene_cause_width(const struct scene *scene, struct style style);

void scene_shape(struct scene *scene, struct shape shape);
/* Returns the x at which it ends. */
int scene_text(struct scene *scene, struct style style, int left, int baseline, const char *text);
/* Returns the x at which it starts. */
int scene_text_right(struct scene *scene, struct style style, int right, int baseline, const char *text);
/* For untrusted text: ends in an ellipsis if it would pass `right`. */
int scene_text_cut(struct scene *scene, struct style style, int left, int right, int baseline, const char *text);
/* A square of the cause's colour, as high as the style's capitals. Returns the x at which its name should start. */
int scene_swatch(struct scene *scene, struct style style, int left, int baseline, enum cause cause);
/* From a swatch's left edge to its name. */
int scene_swatch_width(const struct scene *scene, struct style style);
/* Moves the shapes from `first` on. */
void scene_move(struct scene *scene, int first, int right, int down);
