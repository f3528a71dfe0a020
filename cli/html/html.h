/* Reports as one HTML file that needs no network. */
#pragma once

#include <stdio.h>

#include "cli/annotate/annotate_options.h"
#include "cli/model/comparison.h"

/* These return false if memory ran out or the recording can no longer be read. The caller checks the stream. A NULL
 * `code` leaves out the game's source and assembly. `*held` is set to the result of code_words for the page. */
bool html_write_report(FILE *stream, const struct loaded_run *run, const struct annotation_options *code,
                       const char **held);
bool html_write_comparison(FILE *stream, const struct comparison *comparison);
