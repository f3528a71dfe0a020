/* An annotation's instructions as text. */
#pragma once

#include "cli/annotate/rows.h"

enum source_place {
	SOURCE_AS_NUMBERS,
	SOURCE_BETWEEN,
	SOURCE_BESIDE,
};

/* `width` is used only with SOURCE_BESIDE. */
void view_assembly_print(const struct view *view, enum source_place place, int width);
