/* What the text views of an annotation's source and assembly share. A row is one of its lines or instructions. */
#pragma once

#include <jansson.h>

#include "cli/text/text_page.h"

/* "100.0%" */
#define SHARE_COLUMNS 6

struct view {
	struct page page;
	const json_t *annotation;
	bool with_callees, shows_all;
};

/* The samples that count in this view. */
json_int_t rows_samples(const struct view *view, const json_t *row);
/* Prints their share of the function's, or spaces for none. */
void rows_print_share(const struct view *view, json_int_t samples);
/* Colours what follows by their share; 0 samples end the colour. */
void rows_set_colour(const struct view *view, json_int_t samples);
/* Dims what follows, until rows_set_colour. */
void rows_set_dim(const struct view *view);

/* Which rows to show: all, or of more than `short_max` those near a warm one. The caller frees the result. */
bool *rows_choose(const struct view *view, const json_t *rows, size_t short_max, size_t context);
/* The first row from `from` on that is shown, or the count. Adds up the samples of those before it. */
size_t rows_skip_fold(const struct view *view, const json_t *rows, const bool *shown, size_t from, json_int_t *samples);

/* Prints a row's waits and, with callees, how its samples divide among them, a line each after `margin`. */
void rows_print_calls(const struct view *view, const json_t *row, const char *margin);
/* A function's name, shortened as in a report unless all is shown. */
void rows_add_name(struct text *text, const struct view *view, const char *name);
/* Adds a string, cut to the columns with an ellipsis. */
void rows_add_cut(struct text *text, const char *string, int columns);
