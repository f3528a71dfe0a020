/* What the page shows of the game's code: the stacks of its stutters, and its hottest functions annotated. */
#pragma once

#include "cli/annotate/annotate_options.h"
#include "cli/profile/profile.h"

/* The subject has a profile, and `details` are those of stutters_pack. Without `options`, nothing is annotated. The
 * caller owns the result, which page/stacks.js and page/annotation.js read; NULL if memory ran out. */
json_t *code_pack(const struct loaded_run *run, const json_t *details, const struct annotation_options *options);
/* What such a result holds of the game's code, as "the assembly". NULL for none. Accepts NULL. */
const char *code_words(const json_t *packed);
