/* The thread culprit-sensors, which lives only while a sensor is shown or recorded, and its way to the analysis. */
#pragma once

#include "core/observe.h"
#include "os/sensors/sensor_reader.h"
#include "session/shared.h"
#include "session/watchdog.h"

/* Starts zeroed. */
struct sensor_worker {
	struct session_shared *shared;
	struct eventcount wakeup;
	_Atomic uint32_t wanted;
	_Atomic int64_t period_ns;
	_Atomic bool nvidia_throttle, is_off, is_stopped, has_used_nvml;
	_Atomic bool needs_gpu; /* The session's thread is to clear this, and call sensor_worker_give_gpu. */
	_Atomic uint32_t threads_in_nvml;

	/* Held for a copy, and never while blocked. */
	pthread_mutex_t lock;
	struct gpu_sensors *current;
	_Atomic bool has_update;
	struct {
		int64_t at_ns;
		uint32_t wanted; /* When it was read. */
		struct sensor_reading reading;
		int64_t budget_at_ns, used_bytes, budget_bytes;
	} update;

	/* The analyzer's. */
	struct sensors latest;
	uint32_t latest_wanted, hung, swapchain;
	int64_t asked_gpu_ns;
	struct watchdog watchdog;
};

void sensor_worker_init(struct sensor_worker *worker, struct session_shared *shared);
/* Once its threads have ended. */
void sensor_worker_finish(struct sensor_worker *worker);

/* The analyzer, in each round: says what is wanted, and hands on what has been read. Returns the latest reading, or
 * NULL while there is none yet of all that is wanted. */
const struct sensors *sensor_worker_update(struct sensor_worker *worker, struct analysis *analysis,
                                           const struct config *config, bool is_recording, int64_t now_ns);
/* The session's thread. Starts the sensors' thread if none runs for that GPU. A thread that uses NVML must share the
 * game's descriptors, and so the analyzer cannot start it. */
void sensor_worker_give_gpu(struct sensor_worker *worker, const struct gpu_status *gpu);
/* At the end of the run. NVML takes itself apart at exit, so this waits, a second at most, for calls to it. */
void sensor_worker_stop(struct sensor_worker *worker);
