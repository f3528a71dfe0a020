/* The text on a report's sensors and throttling. Prints nothing if it has neither. */
#pragma once

#include <jansson.h>

#include "cli/text/text_page.h"

void report_sensors(const struct page *page, const json_t *report);
