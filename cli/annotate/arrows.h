/* The arrows that join jumps to their targets, drawn in a gutter beside rows of text. */
#pragma once

#include "base/text.h"

#define ARROWS_NO_JUMP SIZE_MAX

struct arrows;

/* `targets` has the row that each row jumps to. Jumps to one row share a lane; where lanes run out, or an end is not
 * `shown`, a jump gets only a mark of its direction. The arrays must outlive the result, which the caller owns. */
struct arrows *arrows_create(const size_t *targets, const bool *shown, size_t count);
void arrows_destroy(struct arrows *arrows);

/* These add the gutter beside a row, or beside a line of other text above the row. The gutter's width is always the
 * same. For a line below the last row, pass the count as `row`. */
void arrows_add_beside(struct text *text, const struct arrows *arrows, size_t row);
void arrows_add_above(struct text *text, const struct arrows *arrows, size_t row);
