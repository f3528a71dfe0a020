/* One zone in full, over all the places where its name occurs. */
#pragma once

#include "cli/model/loaded_run.h"

/* `typed` is the name as the user gave it. False once it has said why there is no such zone. */
bool report_zone_print(FILE *stream, const struct loaded_run *run, const char *typed);
