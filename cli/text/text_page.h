/* Text laid out for a terminal. All strings must be plain already. */
#pragma once

#include <stdio.h>
#include <time.h>

#include "cli/text/phrase.h"

/* The layout of the labelled lines below an entry. */
#define DETAIL_INDENT 4
#define DETAIL_LABEL_WIDTH 12

struct page {
	FILE *stream;
	int width;
	bool terminal;
	bool bold_allowed;
};

struct page page_on(FILE *stream);

/* The columns that a string takes. */
int page_columns(const char *string);
/* For a figure that is missing, an empty cell, gives "-". */
const char *page_or_dash(const char *cell);
/* Prints a string, and spaces up to the width. */
void page_cell(const struct page *page, const char *string, int width);
/* Continues a line that has reached `indent`, wraps to that column, and ends the line. */
void page_wrap(const struct page *page, int indent, const char *string);
void page_paragraph(const struct page *page, int indent, const char *string);
/* A paragraph that hangs from a label, which starts at `indent` and is padded to `label_width`. */
void page_item(const struct page *page, int indent, const char *label, int label_width, const char *string);
/* As page_item, with the label in bold. */
void page_bold_item(const struct page *page, int indent, const char *label, int label_width, const char *string);

void page_bold(const struct page *page, bool on);
/* Prints a line in bold. A heading has a blank line before it. */
void page_title(const struct page *page, const char *title);
void page_heading(const struct page *page, const char *heading);

/* "2025-03-09 21:04:33", in local time. */
void page_add_date(struct text *text, time_t date);
