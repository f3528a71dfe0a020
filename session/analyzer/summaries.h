/* When the run is summed up, and what goes to the writer with each summary. The analyzer's. */
#pragma once

#include "config/config.h"
#include "os/crash.h"
#include "session/analyzer/frame_log.h"
#include "session/analyzer/gather.h"

/* At each round. `asked` holds its requests, and `crash` matters with REQUEST_CRASH. */
void summaries_update(const struct gatherer *gatherer, const struct frame_log *frame_log, const struct config *config,
                      uint32_t asked, const struct crash *crash);
