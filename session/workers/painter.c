#include "session/workers/painter.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/ring.h"
#include "base/text.h"
#include "base/thread.h"
#include "layer/hooks/device_caps.h"
#include "layer/hud/surface.h"
#include "layer/swapchain/capture.h"
#include "layer/swapchain/orientation.h"
#include "layer/swapchain/swapchain_access.h"
#include "layer/timing/gpu_timer.h"
#include "layer/timing/query_allocator.h"
#include "layer/timing/step_reader.h"
#include "overlay/rows.h"
#include "session/session.h"
#include "session/settings.h"
#include "session/workers/sensor_worker.h"

#define ALONE_CHECK_NS NS_PER_S

#define EARLY_ROUNDS 32
#define COMPILE_POLL_US 50
/* In a whole run. Each takes 32 bytes for good. */
#define COMPILE_POLLS_MAX 10000

struct order {
	struct live_view view;
	uint32_t swapchain;
};

/* What painting needs to know of the swapchain, so that the lock on it can be let go meanwhile. */
struct canvas {
	struct device *device;        /* NULL if there is nothing to paint on. */
	VkExtent2D extent;            /* Upright. */
	const struct queue *newcomer; /* NULL, or a queue to draw from as well, and how. */
	struct hud_recipe recipe;
};

static struct order storage[2];
static struct ring orders;
static struct eventcount wakeup;
static struct config config;
static struct hud *hud;
static _Atomic bool stopped;
static _Atomic int compiles;

bool painter_show(const struct live_view *view, uint32_t swapchain)
{
	struct order *order = ring_claim(&orders);

	if (!order)
		return false;
	order->view = *view;
	order->swapchain = swapchain;
	ring_publish(&orders);
	eventcount_notify(&wakeup);
	return true;
}

void painter_wake(void)
{
	eventcount_notify(&wakeup);
}

void painter_count_compiles(int change)
{
	compiles += change;
	if (change > 0)
		eventcount_notify(&wakeup);
}

/* A game that rebuilds its swapchain again and again gets the line once. */
static void say_why_off(const struct swapchain *swapchain, const char *reason)
{
	static char last_reason[sizeof(swapchain->no_hud_because)];

	if (strcmp(reason, last_reason) != 0)
		log_problem("the HUD is off: %s", reason);
	TEXT_COPY_PLAIN(last_reason, reason);
}

static void give_up(struct swapchain *swapchain, const char *reason)
{
	swapchain->hud_failed = true;
	say_why_off(swapchain, reason);
}

static struct canvas canvas_of(const struct swapchain *swapchain)
{
	const struct queue *newcomer = hud_surface_take_newcomer(swapchain);
	enum hud_method method = newcomer ? swapchain_access_method(swapchain, newcomer) : HUD_BY_NOTHING;

	/* A device with no queues has had its line. */
	if (method == HUD_BY_NOTHING && (newcomer || !swapchain->hud) && swapchain->device->queue_count)
		say_why_off(swapchain, "the game presents from a queue that cannot draw on its images");
	return (struct canvas){
		.device = method == HUD_BY_NOTHING && !swapchain->hud ? NULL : swapchain->device,
		.extent = orientation_extent(swapchain->transform, swapchain->extent),
		.newcomer = method == HUD_BY_NOTHING ? NULL : newcomer,
		.recipe = { method, swapchain->format, swapchain->space },
	};
}

/* No swapchain has the serial number 0. */
static struct canvas find_canvas(uint32_t serial)
{
	struct swapchain_walk walk = { 0 };
	struct canvas canvas = { 0 };
	struct swapchain *swapchain;

	pthread_rwlock_rdlock(&swapchains_lock);
	do
		swapchain = swapchain_next(&walk);
	while (swapchain && swapchain->serial != serial);
	if (swapchain && !swapchain->hud_failed && !swapchain->device->lost) {
		if (swapchain->no_hud_because[0])
			give_up(swapchain, swapchain->no_hud_because);
		else
			canvas = canvas_of(swapchain);
	}
	pthread_rwlock_unlock(&swapchains_lock);
	return canvas;
}

static void publish_hud(uint32_t serial, const struct canvas *canvas, const struct hud_picture *picture)
{
	const struct queue *newcomer = picture ? canvas->newcomer : NULL;
	struct hud_pipeline *pipeline = newcomer ? hud_pipeline_for(canvas->device, &canvas->recipe) : NULL;
	struct swapchain_walk walk = { 0 };

	pthread_rwlock_rdlock(&swapchains_lock);
	for (struct swapchain *swapchain; (swapchain = swapchain_next(&walk));) {
		bool shows = picture && swapchain->serial == serial;
		VkResult result = shows && newcomer ? hud_surface_add_queue(swapchain, newcomer, pipeline) : VK_SUCCESS;

		if (result == VK_SUCCESS)
			result = hud_surface_show(swapchain, shows ? picture : NULL, config.hdr_white_nits);
		if (result != VK_SUCCESS)
			give_up(swapchain, result_name(result));
	}
	pthread_rwlock_unlock(&swapchains_lock);
}

/* With no lock held, since a font's disk may hang and the game needs the locks to destroy a device. */
static void prepare_hud(void)
{
	if (!hud)
		hud = hud_create();
	if (hud)
		hud_load_font(hud, config.font);
}

static void paint(struct order *order)
{
	struct canvas canvas = find_canvas(config.mode == MODE_OFF ? 0 : order->swapchain);
	const struct hud_picture *picture = NULL;

	if (canvas.device && hud) {
		if (rows_shown(&config).all & ROW_BIT(ROW_WORK))
			device_caps_read_vram(canvas.device, &order->view);
		picture = hud_paint(hud, &order->view, &config, canvas.extent.width, canvas.extent.height);
	}
	publish_hud(order->swapchain, &canvas, picture);
}

static void update_timers(void)
{
	struct handle_node *cursor = NULL;

	for (struct device *device; (device = handle_map_next(&devices, &cursor));) {
		for (uint32_t i = 0; i < device->queue_count && !device->lost; i++) {
			if (device->queues[i].step_log)
				step_reader_update(&device->queues[i]);
			gpu_timer_update(&device->queues[i]);
		}
		if (device->query_allocator && !device->lost)
			query_allocator_update(device);
	}
}

/* A process whose main thread has left by pthread_exit ends with its last thread, which ours must not prevent. That
 * falls to the painter, since the game's handlers at exit need the game's descriptors. */
static void rest(uint32_t rings)
{
	eventcount_wait(&wakeup, rings, clock_now_ns() + ALONE_CHECK_NS);
	if (eventcount_sequence(&wakeup) == rings && thread_only_ours_remain())
		exit(EXIT_SUCCESS);
}

/* A driver or layer in C++ adds exit handlers as our calls first reach its parts, and we must stop before those run. */
static void stay_ahead_of_exit(void)
{
	static uint64_t rounds;

	if (++rounds <= EARLY_ROUNDS || (rounds & (rounds - 1)) == 0)
		session_go_first_at_exit();
}

/* LLVM adds exit handlers in the middle of its first compile, and they free what that compile still uses. Ours waits
 * for the compile, so it must run first. Nothing tells us when one is added, so ours is added over and over. */
static void stay_ahead_of_compiler(void)
{
	static unsigned polls;

	for (; compiles && !stopped && polls < COMPILE_POLLS_MAX; polls++) {
		usleep(COMPILE_POLL_US);
		session_go_first_at_exit();
	}
}

static void run_painter(void)
{
	static struct order order;
	uint32_t config_version = 0;

	for (;;) {
		uint32_t rings = eventcount_sequence(&wakeup);
		bool ordered = false;

		stay_ahead_of_compiler();
		while (ring_pop(&orders, &order))
			ordered = true;
		settings_refresh(&config, &config_version);
		if (ordered && config.mode != MODE_OFF && !stopped)
			prepare_hud();
		pthread_rwlock_rdlock(&devices_lock);
		if (stopped) {
			pthread_rwlock_unlock(&devices_lock);
			return;
		}
		sensor_worker_serve();
		if (settings_gpu_timing())
			update_timers();
		capture_update(config.hdr_white_nits);
		if (ordered)
			paint(&order);
		pthread_rwlock_unlock(&devices_lock);
		stay_ahead_of_exit();
		rest(rings);
	}
}

/* A software driver compiles the HUD's shaders in their first draw, with a compiler that exit takes apart. */
static void settle_software_huds(void)
{
	struct swapchain_walk walk = { 0 };

	pthread_rwlock_rdlock(&swapchains_lock);
	for (const struct swapchain *swapchain; (swapchain = swapchain_next(&walk));)
		if (device_is_software(swapchain->device) && !swapchain->device->lost)
			hud_surface_settle(swapchain->hud);
	pthread_rwlock_unlock(&swapchains_lock);
}

void painter_stop(void)
{
	struct timespec deadline;

	stopped = true;
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	if (pthread_rwlock_timedwrlock(&devices_lock, &deadline) != 0)
		return;
	settle_software_huds();
	pthread_rwlock_unlock(&devices_lock);
}

void painter_start(void)
{
	RING_INIT_ON(&orders, storage);
	thread_start("culprit-painter", run_painter, "the HUD");
}
