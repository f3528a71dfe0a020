/* The sections of the text report that describe the run as a whole. Each prints nothing if it has nothing to say. */
#pragma once

#include "cli/model/run_summary.h"
#include "cli/text/text_page.h"

#define REPORT_INDENT 2
#define REPORT_LABEL_WIDTH 14

void report_run_identity(const struct page *page, const struct run_summary *run_summary, const char *path);
void report_run_rates(const struct page *page, const struct summary *summary);
void report_run_time(const struct page *page, const struct summary *summary);
void report_run_work(const struct page *page, const struct work *work);
void report_run_problems(const struct page *page, const struct run_summary *run_summary);
