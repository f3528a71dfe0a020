/* Text laid out for a terminal. Untrusted strings must first go through text_add_plain. */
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

/* Returns the number of terminal columns that a string takes. */
int page_columns(const char *string);
/* Returns "-" for an empty cell, and otherwise the cell. */
const char *page_or_dash(const char *cell);
/* Prints a string, and spaces up to the width. */
void page_cell(const struct page *page, const char *string, int width);
/* Prints the string wrapped, and ends the line. The cursor must be at column `indent`, where later lines start too. */
void page_wrap(const struct page *page, int indent, const char *string);
void page_paragraph(const struct page *page, int indent, const char *string);
/* Prints a label at `indent`, padded to `label_width`, and a wrapped paragraph beside it. */
void page_item(const struct page *page, int indent, const char *label, int label_width, const char *string);
/* As page_item, with the label in bold. */
void page_bold_item(const struct page *page, int indent, const char *label, int label_width, const char *string);

void page_bold(const struct page *page, bool on);
/* Prints a line in bold. A heading has a blank line before it. */
void page_title(const struct page *page, const char *title);
void page_heading(const struct page *page, const char *heading);

/* Adds the local time, as "2025-03-09 21:04:33". */
void page_add_date(struct text *text, time_t date);
