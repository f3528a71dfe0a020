/* An annotation's instructions as text. */
#pragma once

#include "cli/annotate/view_rows.h"

enum source_place {
	SOURCE_AS_NUMBERS,
	SOURCE_BETWEEN,
	SOURCE_BESIDE,
};

/* `width` matters only for source beside them. */
void view_assembly_print(const struct sheet *sheet, enum source_place place, int width);
