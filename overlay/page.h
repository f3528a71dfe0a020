/* The panel of rows while it is filled from top to bottom, and the pieces that its sections share. */
#pragma once

#include "config/config.h"
#include "overlay/figure.h"
#include "overlay/scene.h"

#define PADDING 10
#define ROW_HEIGHT 13
#define SECTION_GAP 14
#define UNIT_GAP 3

/* A frame rate of four digits is set smaller, so that the usual ones need not stand off the edge to leave it room. */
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
	int rows;          /* How many the section being added may fill, if it asks for rows. */
	const char *label; /* Of the section being added. */
};

/* Sets the columns, which are measured on the widest text that they can hold, never on what they hold now. */
void page_begin(struct page *page);

int page_px(const struct page *page, float length);
int page_text_width(const struct page *page, const char *text);

void page_next_row(struct page *page);
void page_rule(struct page *page);
/* The height that a rule adds. */
int page_rule_height(const struct page *page);
/* The unit starts `unit_width` from the right, and the number ends before it. */
void page_figure(const struct page *page, int right, int unit_width, struct figure figure);
void page_cell(const struct page *page, struct column column, const char *label, struct figure figure,
               const char *widest_unit);
