/* The text on single slow frames. */
#pragma once

#include "cli/model/loaded_run.h"
#include "cli/text/text_page.h"

/* Sections of the report. Each prints nothing if it has nothing to say. */
void report_frames_worst(const struct page *page, const struct loaded_run *run);
void report_frames_on_gpu(const struct page *page, const struct gpu_stutters *stutters);

/* One slow frame in full. False once it has said why not. */
bool report_frames_print_one(FILE *stream, const struct loaded_run *run, uint64_t number);
