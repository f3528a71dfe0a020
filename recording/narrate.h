/* Findings as the sentences of log.txt. Each adds a time stamp and one or more lines, with no newline after the last.
 */
#pragma once

#include "base/text.h"
#include "recording/encode.h"

/* An event's further lines stand a little to the right of its first. */
#define NEXT_LINE "\n              "

/* Pieces of an entry. `value` may be untrusted; if it is NULL or empty, nothing is added. */
void narrate_stamp(struct text *text, int64_t t_ns);
void narrate_if_known(struct text *text, const char *before, const char *value, const char *after);

void narrate_start(struct text *text, const struct run_info *run);
/* `anatomy` may be NULL. */
void narrate_slow(struct text *text, const struct slow_frame *slow, const struct anatomy *anatomy);
void narrate_window(struct text *text, const struct window *window);
void narrate_message(struct text *text, int64_t t_ns, const char *message, bool from_game);
void narrate_episode(struct text *text, const struct episode *episode);
void narrate_summary(struct text *text, const struct summary *summary);
/* Either table may be NULL. */
void narrate_zones(struct text *text, int64_t t_ns, const struct zone_table *gpu, const struct zone_table *cpu);
void narrate_map(struct text *text, const struct stutter_map *map);
void narrate_scene(struct text *text, const struct scene_news *news);
void narrate_growth(struct text *text, const struct census_ranking *growth);
void narrate_ranking(struct text *text, const struct census_ranking *ranking);
void narrate_snapshot(struct text *text, const struct census *census, const char *scene_name);
void narrate_capture(struct text *text, int64_t t_ns, const char *folder);
void narrate_crash(struct text *text, const struct crash_site *site);
