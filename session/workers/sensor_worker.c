#include "session/workers/sensor_worker.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "overlay/rows.h"
#include "recording/write/frames_csv.h"

/* The time between the first two reads, which give the first rates. */
#define WARM_UP_NS (100 * NS_PER_MS)
#define HUNG_AFTER_NS (4 * NS_PER_S)
/* After this long with no present, the game is taken to be minimised, and the HUD needs no sensors. */
#define UNSEEN_AFTER_NS (10 * NS_PER_S)
#define EXIT_WAIT_NS NS_PER_S
#define FOR_DETAILS \
	(SENSOR_BIT(SENSOR_GPU_THROTTLE) | SENSOR_BIT(SENSOR_GPU_VRAM_USED) | SENSOR_BIT(SENSOR_GPU_VRAM_EVICTED))

/* One GPU's reader. It outlasts its thread, so that showing the HUD again does not start NVML again. A reader that is
 * no longer the worker's `current` is destroyed by its thread, if it has one. */
struct gpu_sensors {
	struct sensor_worker *worker;
	struct gpu_address gpu;
	struct sensor_activity activity;
	struct sensor_reader *reader;
	bool has_thread;
};

/* Accepts NULL. */
static void destroy(struct sensor_worker *worker, struct gpu_sensors *sensors)
{
	worker->threads_in_nvml++;
	if (sensors && !worker->is_stopped)
		sensor_reader_destroy(sensors->reader);
	worker->threads_in_nvml--;
	free(sensors);
}

void sensor_worker_init(struct sensor_worker *worker, struct session_shared *shared)
{
	worker->shared = shared;
	pthread_mutex_init(&worker->lock, NULL);
}

void sensor_worker_stop(struct sensor_worker *worker)
{
	worker->is_stopped = true;
	for (int64_t deadline_ns = clock_now_ns() + EXIT_WAIT_NS; worker->threads_in_nvml && clock_now_ns() < deadline_ns;)
		usleep(500);
}

void sensor_worker_finish(struct sensor_worker *worker)
{
	if (worker->current)
		sensor_reader_destroy(worker->current->reader);
	free(worker->current);
}

/* The sensor thread */

static void read_sensors(struct gpu_sensors *sensors, uint32_t wanted, struct sensor_reading *reading)
{
	struct sensor_worker *worker = sensors->worker;
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	bool uses_nvml = sensor_reader_uses_nvml(sensors->reader) && wanted & SENSORS_OF_GPU;

	if (uses_nvml && !worker->nvidia_throttle)
		wanted &= ~SENSOR_BIT(SENSOR_GPU_THROTTLE);
	worker->threads_in_nvml += uses_nvml;
	reading->fresh = 0;
	if (!worker->is_stopped)
		sensor_reader_read(sensors->reader, wanted, clock_now_ns, reading, &problem);
	worker->threads_in_nvml -= uses_nvml;
	/* NVML has added its exit handlers by now, and Culprit's must run before them. */
	if (uses_nvml && !atomic_exchange(&worker->has_used_nvml, true))
		atexit(worker->shared->on_exit);
	if (problem.length)
		log_problem("%s", buffer);
}

/* The analyzer passes NULL for `sensors`, to clear the reading. */
static void publish(struct sensor_worker *worker, const struct gpu_sensors *sensors, uint32_t wanted,
                    const struct sensor_reading *reading)
{
	pthread_mutex_lock(&worker->lock);
	if (!sensors || (sensors == worker->current && worker->wanted)) {
		worker->update.at_ns = clock_now_ns();
		worker->update.wanted = wanted;
		worker->update.reading = *reading;
		worker->has_update = true;
	}
	pthread_mutex_unlock(&worker->lock);
}

/* Returns false if the thread must end. It may not touch `sensors` after that. */
static bool keeps_running(struct gpu_sensors *sensors)
{
	struct sensor_worker *worker = sensors->worker;

	pthread_mutex_lock(&worker->lock);

	bool is_current = sensors == worker->current;
	bool is_needed = is_current && worker->wanted && !worker->is_off && !worker->shared->threads.must_end;

	sensors->has_thread = is_needed;
	pthread_mutex_unlock(&worker->lock);
	if (!is_current)
		destroy(worker, sensors);
	return is_needed;
}

static void run_sensors(void *context)
{
	struct gpu_sensors *sensors = context;
	struct sensor_worker *worker = sensors->worker;
	struct sensor_reading reading = { 0 };
	uint32_t last_wanted = 0;
	int64_t due_ns = 0;

	if (!sensor_reader_uses_nvml(sensors->reader))
		thread_own_descriptors();
	/* Reading no sensors resets the counters that the previous thread left. */
	read_sensors(sensors, 0, &reading);
	for (uint32_t sequence = eventcount_sequence(&worker->wakeup); keeps_running(sensors);
	     sequence = eventcount_sequence(&worker->wakeup)) {
		uint32_t wanted = worker->wanted;
		bool has_new = wanted & ~last_wanted;

		if (has_new || clock_now_ns() >= due_ns) {
			read_sensors(sensors, wanted, &reading);
			if (!has_new)
				publish(worker, sensors, wanted, &reading);
			last_wanted = wanted;
			due_ns = clock_now_ns() + (has_new ? WARM_UP_NS : worker->period_ns);
		}
		eventcount_wait(&worker->wakeup, sequence, due_ns);
	}
}

/* The session thread */

static bool is_same_gpu(const struct gpu_address *a, const struct gpu_address *b)
{
	return a->has_pci == b->has_pci && a->domain == b->domain && a->bus == b->bus && a->device == b->device &&
	       a->function == b->function && a->major == b->major && a->minor == b->minor;
}

/* Returns NULL if out of memory. */
static struct gpu_sensors *create(struct sensor_worker *worker, const struct gpu_address *gpu)
{
	struct gpu_sensors *sensors = calloc(1, sizeof(*sensors));

	if (!sensors)
		return NULL;
	sensors->worker = worker;
	sensors->gpu = *gpu;
	sensors->reader = sensor_reader_create(worker->shared->sensors_root, gpu, &sensors->activity);
	if (sensors->reader)
		return sensors;
	free(sensors);
	return NULL;
}

void sensor_worker_give_gpu(struct sensor_worker *worker, const struct gpu_status *gpu)
{
	struct gpu_sensors *replaced = NULL, *to_start = NULL;

	if (!worker->wanted || worker->is_off)
		return;
	pthread_mutex_lock(&worker->lock);
	if (!worker->current || !is_same_gpu(&worker->current->gpu, &gpu->address)) {
		replaced = worker->current && !worker->current->has_thread ? worker->current : NULL;
		worker->current = create(worker, &gpu->address);
	}
	if (worker->current && !worker->current->has_thread) {
		worker->current->has_thread = true;
		to_start = worker->current;
	}
	if (worker->wanted & SENSORS_OF_GPU && !gpu->vram_counted) {
		worker->update.budget_at_ns = clock_now_ns();
		worker->update.used_bytes = gpu->vram_used_bytes;
		worker->update.budget_bytes = gpu->vram_budget_bytes;
		worker->has_update = true;
	}
	pthread_mutex_unlock(&worker->lock);
	destroy(worker, replaced);
	if (to_start &&
	    !thread_start(&worker->shared->threads, "culprit-sensors", run_sensors, to_start, "reading sensors"))
		worker->is_off = true;
}

/* The analyzer */

static uint32_t choose(const struct config *config, bool is_recording, bool is_seen)
{
	uint32_t sensors = is_seen ? rows_sensors(config) : 0;

	if (is_recording)
		sensors |= frames_csv_sensors();
	if (sensors & SENSORS_OF_GPU)
		sensors |= FOR_DETAILS;
	return config->sensors ? sensors : 0;
}

/* Returns the sensors whose read has hung, or 0. Their thread is abandoned, and the other sensors get a new thread. */
static uint32_t give_up_hung_read(struct sensor_worker *worker, int64_t now_ns)
{
	uint32_t sensors = 0;

	pthread_mutex_lock(&worker->lock);

	int64_t since_ns = worker->current ? worker->current->activity.since_ns : 0;

	if (watchdog_poll(&worker->watchdog, since_ns, now_ns) >= HUNG_AFTER_NS && since_ns) {
		sensors = worker->current->activity.sensors;
		worker->current = NULL;
	}
	pthread_mutex_unlock(&worker->lock);
	if (sensors)
		log_problem("%s off: a read has hung for %.0f s",
		            sensors == SENSORS_ALL     ? "the sensors are"
		            : sensors & SENSORS_OF_GPU ? "the GPU's sensors are"
		                                       : "some sensors are",
		            ns_to_s(HUNG_AFTER_NS));
	return sensors;
}

static void take_update(struct sensor_worker *worker, struct analysis *analysis)
{
	pthread_mutex_lock(&worker->lock);
	worker->has_update = false;
	worker->latest_wanted = worker->update.wanted;
	if (worker->update.at_ns) {
		worker->latest = worker->update.reading.sensors;
		OBSERVE(analysis, SENSORS, .sensors = { worker->update.at_ns, worker->latest, worker->update.reading.fresh });
	}
	if (worker->update.budget_at_ns)
		OBSERVE(analysis, VRAM_BUDGET,
		        .vram_budget = { worker->update.budget_at_ns, worker->update.used_bytes, worker->update.budget_bytes });
	worker->update.at_ns = worker->update.budget_at_ns = 0;
	pthread_mutex_unlock(&worker->lock);
}

const struct sensors *sensor_worker_update(struct sensor_worker *worker, struct analysis *analysis,
                                           const struct config *config, bool is_recording, int64_t now_ns)
{
	static const struct sensor_reading nothing;
	const struct present *last = analysis_last_present(analysis);

	if (worker->wanted)
		worker->hung |= give_up_hung_read(worker, now_ns);

	bool is_seen = now_ns - last->at_ns < UNSEEN_AFTER_NS;
	uint32_t wanted = worker->is_off ? 0 : choose(config, is_recording, is_seen) & ~worker->hung;
	bool has_changed = wanted != worker->wanted;

	if (!wanted && !has_changed)
		return &nothing.sensors;
	worker->period_ns = (int64_t)(NS_PER_S / config->sensors_hz);
	worker->nvidia_throttle = config->nvidia_throttle;
	worker->wanted = wanted;
	if (has_changed)
		eventcount_notify(&worker->wakeup);
	if (!wanted) {
		publish(worker, NULL, 0, &nothing);
	} else if (has_changed || last->swapchain != worker->swapchain ||
	           now_ns - worker->asked_gpu_ns >= worker->period_ns) {
		worker->asked_gpu_ns = now_ns;
		worker->swapchain = last->swapchain;
		worker->needs_gpu = true;
		eventcount_notify(&worker->shared->wakeup);
	}
	if (worker->has_update)
		take_update(worker, analysis);
	return (wanted & ~worker->latest_wanted) ? NULL : &worker->latest;
}
