/* The table of waits for locks. */
#pragma once

#include <jansson.h>

#include "cli/text/text_page.h"

/* Up to `most` sites of a report's `locks`. Prints nothing if there are none. */
void report_locks(const struct page *page, const json_t *locks, size_t most);
