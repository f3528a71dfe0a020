#include "tests/nvml/stub.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	SUCCESS,
	UNINITIALIZED,
	INVALID_ARGUMENT,
	NOT_SUPPORTED,
};

struct nvml_stub nvml_stub = { .reasons = 0x20 };
static char card;
static atomic_bool is_starting;

int nvmlInit_v2(void);
int nvmlShutdown(void);
int nvmlDeviceGetHandleByPciBusId_v2(const char *id, void **device);
int nvmlDeviceGetUtilizationRates(const void *device, unsigned rates[2]);
int nvmlDeviceGetTemperature(const void *device, int sensor, unsigned *celsius);
int nvmlDeviceGetPowerUsage(const void *device, unsigned *milliwatts);
int nvmlDeviceGetClockInfo(const void *device, int type, unsigned *mhz);
int nvmlDeviceGetMemoryInfo(const void *device, uint64_t total_free_used[3]);
/* The stub has only the older of this function's two names. It has no function for the power limit. */
int nvmlDeviceGetCurrentClocksThrottleReasons(const void *device, uint64_t *reasons);

static int check(const void *device)
{
	return device == &card ? SUCCESS : INVALID_ARGUMENT;
}

__attribute__((destructor)) static void take_apart(void)
{
	if (is_starting)
		abort();
}

int nvmlInit_v2(void)
{
	is_starting = true;
	if (getenv("NVML_STUB_STARTS_SLOWLY"))
		usleep(500000);
	is_starting = false;
	nvml_stub.starts++;
	return nvml_stub.refuses_to_start ? UNINITIALIZED : SUCCESS;
}

int nvmlShutdown(void)
{
	nvml_stub.stops++;
	return SUCCESS;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *id, void **device)
{
	*device = strcmp(id, "0000:03:00.0") == 0 ? &card : NULL;
	return check(*device);
}

int nvmlDeviceGetUtilizationRates(const void *device, unsigned rates[2])
{
	rates[0] = 88;
	rates[1] = 12;
	return check(device);
}

int nvmlDeviceGetTemperature(const void *device, int sensor, unsigned *celsius)
{
	*celsius = 66;
	return sensor != 0 || check(device) ? INVALID_ARGUMENT : nvml_stub.temperature_result;
}

int nvmlDeviceGetPowerUsage(const void *device, unsigned *milliwatts)
{
	nvml_stub.power_calls++;
	if (nvml_stub.power_delay_us)
		usleep(nvml_stub.power_delay_us);
	*milliwatts = 215500;
	return check(device);
}

int nvmlDeviceGetClockInfo(const void *device, int type, unsigned *mhz)
{
	nvml_stub.memory_clock_calls += type == 2;
	*mhz = 1905;
	return type == 0 ? check(device) : NOT_SUPPORTED;
}

int nvmlDeviceGetMemoryInfo(const void *device, uint64_t total_free_used[3])
{
	total_free_used[0] = UINT64_C(8) << 30;
	total_free_used[1] = UINT64_C(5) << 30;
	total_free_used[2] = UINT64_C(3) << 30;
	return check(device);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(const void *device, uint64_t *reasons)
{
	nvml_stub.reason_calls++;
	*reasons = nvml_stub.reasons;
	return check(device);
}
