/* A stand-in for libnvidia-ml.so.1, with one card at 0000:03:00.0. A test that links to the stub controls it through
 * this header. With NVML_STUB_STARTS_SLOWLY set, starting takes half a second, and an exit meanwhile aborts. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct nvml_stub {
	bool refuses_to_start;
	int temperature_result;
	unsigned power_delay_us;
	uint64_t reasons;
	/* Counted by the stub. */
	unsigned starts, stops, power_calls, memory_clock_calls, reason_calls;
};

extern struct nvml_stub nvml_stub;
