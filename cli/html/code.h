/* What the page shows of the game's code: the stacks of its stutters, and its hottest functions annotated. */
#pragma once

#include "cli/annotate/annotate_options.h"
#include "cli/profile/profile.h"

/* The run must have a profile, and `details` is from stutters_pack. If `options` is NULL, nothing is annotated. Returns
 * a new object for page/stacks.js and page/annotation.js, or NULL if memory ran out. */
json_t *code_pack(const struct loaded_run *run, const json_t *details, const struct annotation_options *options);
/* Returns words for the code in a result of code_pack, such as "the assembly", or NULL if none. Accepts NULL. */
const char *code_words(const json_t *packed);
