/* The sections of the text report that tell how the run went. Each prints nothing if it has nothing to say. */
#pragma once

#include <jansson.h>

#include "cli/text/text_page.h"
#include "recording/import/series.h"

/* One more line for the section on the run's identity. */
void report_run_events_frames(const struct page *page, const struct series *series);
void report_run_events_last_moments(const struct page *page, const json_t *moments);
/* Segments, the stutter map, scenes, growth, captures and the game's messages, from a digest's `course`. */
void report_run_events(const struct page *page, const json_t *run_events);
