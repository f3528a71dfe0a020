/* A run's report, as text and as JSON. */
#pragma once

#include "cli/model/loaded_run.h"

/* Escaping all but ASCII keeps a file's text from steering the terminal. 15 digits give back the decimals as read. */
#define REPORT_JSON_FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

/* Makes `subject->report` from the rest of the subject. NULL if out of memory. */
json_t *report_pack(const struct loaded_run *run);
/* Adds to it what the subject's profile tells. */
void report_add_profile(const struct loaded_run *run);
/* Words that are made for this run go into `room`, an empty text. */
struct advice report_advice(const struct loaded_run *run, enum cause cause, struct text *scratch);

void report_print_text(FILE *stream, const struct loaded_run *run, bool all_zones);
/* False if the recording can no longer be read. */
bool report_print_json(FILE *stream, const struct loaded_run *run);
/* Only the fields that come from the profile. */
void report_print_samples_json(FILE *stream, const struct loaded_run *run);
/* The few lines that follow a game's exit. `path` is untrusted, and empty if nothing was recorded. */
void report_print_brief(FILE *stream, const struct run_summary *summary, const char *path);
