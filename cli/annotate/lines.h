/* A listing's samples by line of source. */
#pragma once

#include <jansson.h>

#include "cli/annotate/annotate_options.h"
#include "cli/annotate/listing.h"

/* Sets the annotation's `source` and `inlined`, gives each of its `instructions` a block and a line, and adds to its
 * `notes` why source is missing or may be wrong. */
void lines_pack(json_t *annotation, const struct listing *listing, const struct annotation_options *options);
