/* The thread culprit-sensors, which runs only while a sensor is shown or recorded. */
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
	_Atomic bool needs_gpu; /* Asks the session thread to call sensor_worker_give_gpu. */
	_Atomic uint32_t threads_in_nvml;

	/* Guards `current` and `update`. It is never held while a sensor is read. */
	pthread_mutex_t lock;
	struct gpu_sensors *current;
	_Atomic bool has_update;
	struct {
		int64_t at_ns;
		uint32_t wanted; /* The sensors that were wanted at the time of the reading. */
		struct sensor_reading reading;
		int64_t budget_at_ns, used_bytes, budget_bytes;
	} update;

	/* Used only on the analyzer thread. */
	struct sensors latest;
	uint32_t latest_wanted, hung, swapchain;
	int64_t asked_gpu_ns;
	struct watchdog watchdog;
};

void sensor_worker_init(struct sensor_worker *worker, struct session_shared *shared);
/* Call once all sensor threads have ended. */
void sensor_worker_finish(struct sensor_worker *worker);

/* Called by the analyzer in each round. Chooses the sensors to read, and gives new readings to the analysis. Returns
 * the latest reading, or NULL until one covers all the wanted sensors. */
const struct sensors *sensor_worker_update(struct sensor_worker *worker, struct analysis *analysis,
                                           const struct config *config, bool is_recording, int64_t now_ns);
/* Called on the session thread. Starts a sensor thread if none runs for that GPU. The analyzer cannot start it, because
 * a thread that uses NVML must share the game's descriptors. */
void sensor_worker_give_gpu(struct sensor_worker *worker, const struct gpu_status *gpu);
/* Called at the end of the run. Waits up to a second for calls to NVML, whose exit handlers run next. */
void sensor_worker_stop(struct sensor_worker *worker);
