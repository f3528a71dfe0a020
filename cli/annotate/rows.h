/* Helpers for the text views of an annotation's source and assembly. A row is a source line or an instruction. */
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

/* Returns the row's `total` if the view includes callees, and otherwise its `self`. */
json_int_t rows_samples(const struct view *view, const json_t *row);
/* Prints the samples as a share of the function's samples, or spaces for 0. */
void rows_print_share(const struct view *view, json_int_t samples);
/* Colours the following text by the samples' share. 0 samples reset the colour. */
void rows_set_colour(const struct view *view, json_int_t samples);
/* Dims the following text, until rows_set_colour. */
void rows_set_dim(const struct view *view);

/* Returns a new array that says which rows to show. With over `short_max` rows, only those near a warm row are. */
bool *rows_choose(const struct view *view, const json_t *rows, size_t short_max, size_t context);
/* Returns the next shown row from `from` on, or the count. Adds the skipped rows' samples to `*samples`. */
size_t rows_skip_fold(const struct view *view, const json_t *rows, const bool *shown, size_t from, json_int_t *samples);

/* Prints a row's waits and, with callees, how its samples divide among them, a line each after `margin`. */
void rows_print_calls(const struct view *view, const json_t *row, const char *margin);
/* Adds a function's name, shortened as in a report unless the view has `shows_all`. */
void rows_add_name(struct text *text, const struct view *view, const char *name);
