/* The state of the panel of rows while sections fill it from top to bottom, and helpers for those sections. */
#pragma once

#include "config/config.h"
#include "overlay/figure.h"
#include "overlay/scene.h"

#define PADDING 10
#define ROW_HEIGHT 13
#define SECTION_GAP 14
#define UNIT_GAP 3

/* The room for the frame rate. A wider number is drawn smaller, so that usual rates need no blank space before them. */
#define FPS_PATTERN "00.0"
#define STYLE_FPS ((struct style){ 21, COLOUR_FIGURE })
#define STYLE_FPS_UNIT ((struct style){ 9, COLOUR_LABEL })
#define STYLE_HEADING ((struct style){ 8, COLOUR_HEADING })

struct column {
	int left, right;
};

struct page {
	struct scene *scene;
	const struct live_view *view;
	const struct config *config;
	struct column whole, halves[2];
	int y;             /* The bottom, or the baseline, of what was added last. */
	int unused;        /* How much of the height above `y` the last section left blank. */
	int rows;          /* The most lines that the current section may fill, if it has `count_rows`. */
	const char *label; /* The label of the current section. */
};

/* Sets the columns. Their widths come from the widest text that they can hold, never from the current text. */
void page_begin(struct page *page);

int page_px(const struct page *page, float length);
int page_text_width(const struct page *page, const char *text);

void page_next_row(struct page *page);
void page_rule(struct page *page);
/* Returns the height that page_rule adds. */
int page_rule_height(const struct page *page);
/* The unit starts `unit_width` before `right`. The number is right-aligned before the unit. */
void page_figure(const struct page *page, int right, int unit_width, struct figure figure);
void page_cell(const struct page *page, struct column column, const char *label, struct figure figure,
               const char *widest_unit);
