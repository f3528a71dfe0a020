#pragma once

#include <stdint.h>

/* The CPU time that the driver took in the last call that the meter times. */
__attribute__((visibility("default"))) int64_t meter_last_call_ns(void);
