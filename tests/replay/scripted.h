/* A short made-up run with observations of every kind, as files. */
#pragma once

#include <stdbool.h>

#include "recording/format.h"

/* The whole run, or a capture that has lost the run's start. The caller frees it. */
struct observation_bytes scripted_run(bool as_capture);
