/* An annotation as text. */
#pragma once

#include "cli/annotate/rows.h"

struct view_options {
	bool with_source, with_assembly, with_callees, shows_all, side_by_side;
};

/* `selection` is the text from selection_describe. */
void view_print(FILE *stream, const json_t *annotation, const char *selection, const struct view_options *options);
