/* The sections of the panel of rows. Each adds itself below the page's `y`, and knows nothing of the others. */
#pragma once

#include "overlay/page.h"

/* Always there, at one height. */
void section_rate(struct page *page);
void section_graph(struct page *page);
void section_processors(struct page *page);
void section_time(struct page *page);
void section_work(struct page *page);
void section_slow_frames(struct page *page);
void section_stutter(struct page *page);

/* There only once measured. Each says how many rows it would fill, and then fills at most the page's `rows`. */
int section_idle_rows(const struct page *page);
void section_idle(struct page *page);
int section_counters_rows(const struct page *page);
void section_counters(struct page *page);
int section_gpu_zones_rows(const struct page *page);
void section_gpu_zones(struct page *page);
int section_cpu_zones_rows(const struct page *page);
void section_cpu_zones(struct page *page);

/* The sections that also fit on one line. Each adds itself at the line's right end. */
struct line;
void line_add_rate(struct line *line);
void line_add_stutter(struct line *line);

/* A run of rows that are readings. */
void section_readings(struct page *page, const enum hud_row *rows, int count);

#define NO_SLOW_FRAMES "No slow frames"

/* Of those of the last few seconds, the newest that is at least half as long as the longest. NULL if there is none. */
const struct live_slow *slow_frame_notable(const struct live_view *view);
/* That one, or else the newest of all. NULL if there is none. */
const struct live_slow *slow_frame_latest(const struct live_view *view);
