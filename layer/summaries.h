/* When the run is summed up, and what goes to the scribe with each summary. The analyst's. */
#pragma once

#include "config/config.h"
#include "layer/frame_log.h"
#include "layer/gather.h"
#include "os/crash.h"

/* At each round. `asked` holds its requests, and `crash` matters with REQUEST_CRASH. */
void summaries_tend(const struct gatherer *gatherer, const struct frame_log *frame_log, const struct config *config,
                    uint32_t asked, const struct crash *crash);
