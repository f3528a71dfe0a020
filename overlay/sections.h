/* The sections of the panel of rows, defined in sections/. Each adds its shapes below the page's `y`. */
#pragma once

#include "overlay/page.h"

/* These are always shown, and have a fixed height. */
void section_rate(struct page *page);
void section_graph(struct page *page);
void section_processors(struct page *page);
void section_time(struct page *page);
void section_work(struct page *page);
void section_slow_frames(struct page *page);
void section_stutter(struct page *page);

/* These lists appear once they have data. NAME_rows returns the lines wanted, and NAME fills at most `page->rows`. */
int section_idle_rows(const struct page *page);
void section_idle(struct page *page);
int section_counters_rows(const struct page *page);
void section_counters(struct page *page);
int section_gpu_zones_rows(const struct page *page);
void section_gpu_zones(struct page *page);
int section_cpu_zones_rows(const struct page *page);
void section_cpu_zones(struct page *page);

/* The one-line forms of two sections. Each adds its shapes at the line's right end. */
struct line;
void line_add_rate(struct line *line);
void line_add_stutter(struct line *line);

/* Adds consecutive rows that are readings. */
void section_readings(struct page *page, const enum hud_row *rows, int count);

#define NO_SLOW_FRAMES "No slow frames"

/* Among the last few seconds' slow frames, returns the newest that is at least half as long as the longest, or NULL. */
const struct live_slow *slow_frame_notable(const struct live_view *view);
/* Returns the notable slow frame, or else the newest one. Returns NULL if there is no slow frame. */
const struct live_slow *slow_frame_latest(const struct live_view *view);
