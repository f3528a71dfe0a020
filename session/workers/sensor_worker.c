#include "session/workers/sensor_worker.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/thread.h"
#include "layer/hooks/device_caps.h"
#include "os/sensors/sensor_reader.h"
#include "overlay/rows.h"
#include "recording/write/frames_csv.h"
#include "session/analyzer/analyzer.h"
#include "session/workers/painter.h"

/* Between the first two reads, which give the first rates. */
#define WARM_UP_NS (100 * NS_PER_MS)
#define HUNG_AFTER_NS (4 * NS_PER_S)
/* A minimised game shows no HUD. */
#define UNSEEN_AFTER_NS (10 * NS_PER_S)
#define EXIT_WAIT_NS NS_PER_S
#define FOR_DETAILS \
	(SENSOR_BIT(SENSOR_GPU_THROTTLE) | SENSOR_BIT(SENSOR_GPU_VRAM_USED) | SENSOR_BIT(SENSOR_GPU_VRAM_EVICTED))

/* One GPU's reader. It outlasts its thread, so that showing the HUD again does not start NVML again. */
struct post {
	struct gpu_address gpu;
	struct sensor_activity activity;
	struct sensor_reader *reader;
	bool has_thread;
};

static const char *root;
static struct eventcount wakeup;
static _Atomic uint32_t wanted, presenting_swapchain, update_version;
static _Atomic int64_t period_ns;
static _Atomic bool nvidia_throttle, needs_serving, is_off, is_exiting;
static _Atomic uint32_t threads_in_nvml;
static _Atomic(struct post *) starting;
static pid_t pid;

/* Held for a copy, and never while blocked. A post that is no longer `current` is its thread's to destroy. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct post *current;
static struct {
	int64_t at_ns;
	uint32_t wanted; /* When it was read. */
	struct sensor_reading reading;
	int64_t budget_at_ns, used_bytes, budget_bytes;
} event;

/* NVML takes itself apart at exit, and must not be in a call then. */
static void close_nvml(void)
{
	int64_t deadline_ns = clock_now_ns() + EXIT_WAIT_NS;

	is_exiting = true;
	while (threads_in_nvml && pid == getpid() && clock_now_ns() < deadline_ns)
		usleep(500);
}

void sensor_worker_prepare(void)
{
	const char *variable = secure_getenv(SENSORS_ROOT_VARIABLE);

	root = variable ? strdup(variable) : "";
	is_off = !root;
	pid = getpid();
	/* For an exit while NVML starts, which is its longest call. */
	atexit(close_nvml);
}

/* The sensors' thread */

static void destroy_post(struct post *post)
{
	threads_in_nvml++;
	if (post && !is_exiting)
		sensor_reader_destroy(post->reader);
	threads_in_nvml--;
	free(post);
}

static void read_sensors(struct post *post, uint32_t sensors, struct sensor_reading *reading)
{
	static _Atomic bool guards_exit;
	char buffer[LOG_LINE_BYTES];
	struct text problem = TEXT_ON(buffer);
	bool uses_nvml = sensor_reader_uses_nvml(post->reader) && sensors & SENSORS_OF_GPU;

	if (uses_nvml && !nvidia_throttle)
		sensors &= ~SENSOR_BIT(SENSOR_GPU_THROTTLE);
	threads_in_nvml += uses_nvml;
	reading->fresh = 0;
	if (!is_exiting)
		sensor_reader_read(post->reader, sensors, clock_now_ns, reading, &problem);
	threads_in_nvml -= uses_nvml;
	/* Handlers run last first, and NVML has registered its own by now. */
	if (uses_nvml && !atomic_exchange(&guards_exit, true))
		atexit(close_nvml);
	if (problem.length)
		log_problem("%s", buffer);
}

static void publish(const struct post *post, uint32_t sensors, const struct sensor_reading *reading)
{
	pthread_mutex_lock(&lock);
	if (post == current && wanted) {
		event.at_ns = clock_now_ns();
		event.wanted = sensors;
		event.reading = *reading;
		update_version++;
	}
	pthread_mutex_unlock(&lock);
}

/* If not, the post is no longer the thread's. */
static bool stays(struct post *post)
{
	pthread_mutex_lock(&lock);

	bool is_current = post == current, is_needed = is_current && wanted && !is_off;

	post->has_thread = is_needed;
	pthread_mutex_unlock(&lock);
	if (!is_current)
		destroy_post(post);
	return is_needed;
}

static void run_sensors(void)
{
	struct post *post = atomic_exchange(&starting, NULL);
	struct sensor_reading reading = { 0 };
	uint32_t last_wanted = 0;
	int64_t due_ns = 0;

	if (!sensor_reader_uses_nvml(post->reader))
		thread_own_descriptors();
	/* Forgets where the counters stood when the last thread left. */
	read_sensors(post, 0, &reading);
	for (uint32_t rings = eventcount_sequence(&wakeup); stays(post); rings = eventcount_sequence(&wakeup)) {
		uint32_t sensors = wanted;
		bool has_new = sensors & ~last_wanted;

		if (has_new || clock_now_ns() >= due_ns) {
			read_sensors(post, sensors, &reading);
			if (!has_new)
				publish(post, sensors, &reading);
			last_wanted = sensors;
			due_ns = clock_now_ns() + (has_new ? WARM_UP_NS : period_ns);
		}
		eventcount_wait(&wakeup, rings, due_ns);
	}
}

/* The painter */

static struct device *find_presenting_device(void)
{
	struct swapchain_walk walk = { 0 };
	struct device *device = NULL;

	pthread_rwlock_rdlock(&swapchains_lock);
	for (const struct swapchain *swapchain; (swapchain = swapchain_next(&walk));)
		if (swapchain->serial == presenting_swapchain && !swapchain->device->lost)
			device = swapchain->device;
	pthread_rwlock_unlock(&swapchains_lock);
	return device;
}

static void read_budget(struct device *device)
{
	static struct live_view view;

	device_caps_read_vram(device, &view);
	if (view.vram_counted)
		return;
	pthread_mutex_lock(&lock);
	event.budget_at_ns = clock_now_ns();
	event.used_bytes = view.vram_used_bytes;
	event.budget_bytes = view.vram_budget_bytes;
	update_version++;
	pthread_mutex_unlock(&lock);
}

static bool is_same_gpu(const struct gpu_address *a, const struct gpu_address *b)
{
	return a->has_pci == b->has_pci && a->domain == b->domain && a->bus == b->bus && a->device == b->device &&
	       a->function == b->function && a->major == b->major && a->minor == b->minor;
}

/* NULL if out of memory. */
static struct post *create_post(const struct gpu_address *gpu)
{
	struct post *post = calloc(1, sizeof(*post));

	if (!post)
		return NULL;
	post->gpu = *gpu;
	post->reader = sensor_reader_create(root, gpu, &post->activity);
	if (post->reader)
		return post;
	free(post);
	return NULL;
}

static void start_worker(const struct gpu_address *gpu)
{
	struct post *left = NULL, *unmanned = NULL;

	pthread_mutex_lock(&lock);
	if (!current || !is_same_gpu(&current->gpu, gpu)) {
		left = current && !current->has_thread ? current : NULL;
		current = create_post(gpu);
	}
	if (current && !current->has_thread) {
		current->has_thread = true;
		starting = unmanned = current;
	}
	pthread_mutex_unlock(&lock);
	destroy_post(left);
	if (unmanned && !thread_start("culprit-sensors", run_sensors, "reading sensors"))
		is_off = true;
}

void sensor_worker_serve(void)
{
	struct device *device = atomic_exchange(&needs_serving, false) && !is_off ? find_presenting_device() : NULL;

	if (!device)
		return;
	if (wanted && !starting)
		start_worker(&device->caps.address);
	if (wanted & SENSORS_OF_GPU)
		read_budget(device);
}

/* The analyzer */

static uint32_t choose(const struct config *config, bool is_recording, bool is_seen)
{
	uint32_t sensors = is_seen ? rows_sensors(config) : 0;

	if (is_recording)
		sensors |= frames_csv_sensors();
	if (sensors & SENSORS_OF_GPU)
		sensors |= FOR_DETAILS;
	return config->sensors && !is_off ? sensors : 0;
}

/* The sensors that are given up now, if any. Their thread is left to its read, and the rest get a new one. */
static uint32_t give_up_hung_read(int64_t now_ns)
{
	static int64_t watched_since_ns, watched_ns, polled_ns;
	uint32_t sensors = 0;

	pthread_mutex_lock(&lock);

	int64_t since_ns = current ? current->activity.since_ns : 0;

	watched_ns =
		since_ns && since_ns == watched_since_ns ? watched_ns + MIN(now_ns - polled_ns, ANALYZER_ROUND_MAX_NS) : 0;
	watched_since_ns = since_ns;
	polled_ns = now_ns;
	if (current && watched_ns >= HUNG_AFTER_NS) {
		sensors = current->activity.sensors;
		current = NULL;
	}
	pthread_mutex_unlock(&lock);
	if (sensors)
		log_problem("%s off: a read has hung for %.0f s",
		            sensors == SENSORS_ALL     ? "the sensors are"
		            : sensors & SENSORS_OF_GPU ? "the GPU's sensors are"
		                                       : "some sensors are",
		            ns_to_s(HUNG_AFTER_NS));
	return sensors;
}

/* Gives the sensors that the reading is of. */
static uint32_t take_event(struct analysis *analysis, struct sensors *latest)
{
	static uint32_t version, read;

	if (version == update_version)
		return read;
	pthread_mutex_lock(&lock);
	version = update_version;
	read = event.wanted;
	if (event.at_ns) {
		*latest = event.reading.sensors;
		OBSERVE(analysis, SENSORS, .sensors = { event.at_ns, *latest, event.reading.fresh });
	}
	if (event.budget_at_ns)
		OBSERVE(analysis, VRAM_BUDGET, .vram_budget = { event.budget_at_ns, event.used_bytes, event.budget_bytes });
	event.at_ns = event.budget_at_ns = 0;
	pthread_mutex_unlock(&lock);
	return read;
}

const struct sensors *sensor_worker_update(struct analysis *analysis, const struct config *config, bool is_recording,
                                           int64_t now_ns)
{
	static const struct sensor_reading nothing;
	static struct sensors latest;
	static uint32_t hung;
	static int64_t served_ns;
	const struct present *last = analysis_last_present(analysis);

	if (wanted)
		hung |= give_up_hung_read(now_ns);

	uint32_t sensors = choose(config, is_recording, now_ns - last->at_ns < UNSEEN_AFTER_NS) & ~hung;
	bool has_changed = sensors != wanted;

	if (!sensors && !has_changed)
		return &nothing.sensors;
	period_ns = (int64_t)(NS_PER_S / config->sensors_hz);
	nvidia_throttle = config->nvidia_throttle;
	wanted = sensors;
	if (has_changed)
		eventcount_notify(&wakeup);
	if (!sensors) {
		pthread_mutex_lock(&lock);
		event.wanted = 0;
		event.at_ns = now_ns;
		event.reading = nothing;
		update_version++;
		pthread_mutex_unlock(&lock);
	} else if (has_changed || last->swapchain != presenting_swapchain || now_ns - served_ns >= period_ns) {
		served_ns = now_ns;
		presenting_swapchain = last->swapchain;
		needs_serving = true;
		painter_wake();
	}
	return sensors & ~take_event(analysis, &latest) ? NULL : &latest;
}
