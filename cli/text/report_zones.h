/* Trees of zones as tables of text. Each prints nothing if it has nothing to say. */
#pragma once

#include "cli/model/zone_rows.h"
#include "cli/text/text_page.h"

/* The report's section on one tree: its heaviest zones, or all. */
void report_zones_run(const struct page *page, const json_t *report, bool is_cpu, bool all);
/* A sentence on the GPU zone with the most time of its own. */
void report_zones_heaviest(const struct page *page, const json_t *report);
/* The GPU zones of a `slow` event against their usual times: about `most` of them. */
void report_zones_frame(const struct page *page, int indent, const json_t *event, size_t most);
/* The chosen zones of a run, each under its whole path. */
void report_zones_places(const struct page *page, const struct zone_rows *rows, const bool chosen[ZONES_MAX]);
