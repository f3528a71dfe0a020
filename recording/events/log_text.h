/* Formats the entries of log.txt. Each function adds a time stamp and one or more lines, with no final newline. */
#pragma once

#include "base/text.h"
#include "recording/events/encode.h"

/* Starts a further line of an entry, indented past the time stamp. */
#define NEXT_LINE "\n              "

/* Parts of an entry. log_text_if_known adds nothing if `value` is NULL or empty. `value` may be untrusted. */
void log_text_stamp(struct text *text, int64_t t_ns);
void log_text_if_known(struct text *text, const char *before, const char *value, const char *after);

void log_text_start(struct text *text, const struct run_info *run);
/* `breakdown` may be NULL. */
void log_text_slow(struct text *text, const struct slow_frame *slow, const struct frame_breakdown *breakdown);
void log_text_window(struct text *text, const struct window *window);
void log_text_message(struct text *text, int64_t t_ns, const char *message, bool from_game);
void log_text_episode(struct text *text, const struct episode *episode);
void log_text_summary(struct text *text, const struct summary *summary);
/* Either table may be NULL. */
void log_text_zones(struct text *text, int64_t t_ns, const struct zone_table *gpu, const struct zone_table *cpu);
void log_text_map(struct text *text, const struct stutter_map *map);
void log_text_scene(struct text *text, const struct scene_event *event);
void log_text_growth(struct text *text, const struct resource_ranking *growth);
void log_text_ranking(struct text *text, const struct resource_ranking *ranking);
void log_text_snapshot(struct text *text, const struct resource_counts *counts, const char *scene_name);
void log_text_capture(struct text *text, int64_t t_ns, const char *folder);
void log_text_crash(struct text *text, const struct crash_site *site);

/* These add further lines to an entry, and leave out what was not measured. `separator` comes before each sentence. */
void log_text_gpu_totals(struct text *text, const char *separator, const struct gpu_totals *totals);
void log_text_frame_zones(struct text *text, const struct frame_breakdown *breakdown);
void log_text_zone_table(struct text *text, const char *title, const struct zone_table *table);
