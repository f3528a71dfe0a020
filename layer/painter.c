#include "layer/painter.h"

#include <string.h>

#include "base/log.h"
#include "base/ring.h"
#include "base/text.h"
#include "base/thread.h"
#include "layer/abilities.h"
#include "layer/buffers/step_reader.h"
#include "layer/buffers/stock.h"
#include "layer/capture.h"
#include "layer/gpu_timer.h"
#include "layer/hud/surface.h"
#include "layer/settings.h"
#include "os/process.h"

struct order {
	struct live_view view;
	uint32_t swapchain;
};

/* What painting needs to know of the swapchain, so that the lock on it can be let go meanwhile. */
struct canvas {
	struct device *device; /* NULL if there is nothing to paint on. */
	VkFormat format;
	VkExtent2D extent;
};

static struct order storage[2];
static struct ring orders;
static struct bell bell;
static struct config config;
static _Atomic bool stopped;

bool painter_show(const struct live_view *view, uint32_t swapchain)
{
	struct order *order = ring_claim(&orders);

	if (!order)
		return false;
	order->view = *view;
	order->swapchain = swapchain;
	ring_publish(&orders);
	bell_ring(&bell);
	return true;
}

void painter_wake(void)
{
	bell_ring(&bell);
}

/* A game that rebuilds its swapchain again and again gets the line once. */
static void give_up(struct swapchain *swapchain, const char *reason)
{
	static char last_reason[sizeof(swapchain->no_hud_because)];

	swapchain->hud_failed = true;
	if (strcmp(reason, last_reason) != 0)
		log_problem("the HUD is off: %s", reason);
	TEXT_COPY_PLAIN(last_reason, reason);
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
		const struct queue *queue = swapchain->queue;

		if (swapchain->no_hud_because[0])
			give_up(swapchain, swapchain->no_hud_because);
		else if (!queue || !(queue->flags & VK_QUEUE_GRAPHICS_BIT))
			give_up(swapchain, "the game presents from a queue that cannot draw");
		else
			canvas = (struct canvas){ swapchain->device, swapchain->format, swapchain->extent };
	}
	pthread_rwlock_unlock(&swapchains_lock);
	return canvas;
}

static void hang_picture(uint32_t serial, struct hud_pipeline *pipeline, const struct hud_picture *picture)
{
	struct swapchain_walk walk = { 0 };

	pthread_rwlock_rdlock(&swapchains_lock);
	for (struct swapchain *swapchain; (swapchain = swapchain_next(&walk));) {
		bool shows = picture && swapchain->serial == serial;
		VkResult result = !shows ? VK_SUCCESS : pipeline ? pipeline->result : VK_ERROR_OUT_OF_HOST_MEMORY;

		if (result == VK_SUCCESS)
			result = hud_surface_show(swapchain, pipeline, shows ? picture : NULL);
		if (result != VK_SUCCESS)
			give_up(swapchain, result_name(result));
	}
	pthread_rwlock_unlock(&swapchains_lock);
}

static void paint(struct order *order)
{
	static struct hud *hud;
	struct canvas canvas = find_canvas(config.mode == MODE_OFF ? 0 : order->swapchain);
	const struct hud_picture *picture = NULL;

	if (canvas.device && !hud)
		hud = hud_create();
	if (canvas.device && hud) {
		if (config.mode == MODE_FULL) {
			abilities_read_vram(canvas.device, &order->view);
			order->view.ram_bytes = process_ram_bytes();
		}
		picture = hud_paint(hud, &order->view, &config, canvas.extent.width, canvas.extent.height);
	}
	hang_picture(order->swapchain, picture ? hud_pipeline_for(canvas.device, canvas.format) : NULL, picture);
}

static void tend_timers(void)
{
	struct handle_node *cursor = NULL;

	for (struct device *device; (device = handle_map_next(&devices, &cursor));) {
		for (uint32_t i = 0; i < device->queue_count && !device->lost; i++) {
			if (device->queues[i].step_log)
				step_reader_tend(&device->queues[i]);
			gpu_timer_tend(&device->queues[i]);
		}
		if (device->stock && !device->lost)
			stock_tend(device);
	}
}

static void run_painter(void)
{
	static struct order order;
	uint32_t config_version = 0;

	for (;;) {
		uint32_t rings = bell_rings(&bell);
		bool ordered = false;

		while (ring_pop(&orders, &order))
			ordered = true;
		settings_refresh(&config, &config_version);
		pthread_rwlock_rdlock(&devices_lock);
		if (stopped) {
			pthread_rwlock_unlock(&devices_lock);
			return;
		}
		if (settings_gpu_timing())
			tend_timers();
		capture_tend();
		if (ordered)
			paint(&order);
		pthread_rwlock_unlock(&devices_lock);
		bell_wait(&bell, rings, BELL_FOREVER);
	}
}

void painter_stop(void)
{
	struct timespec deadline;

	stopped = true;
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	if (pthread_rwlock_timedwrlock(&devices_lock, &deadline) == 0)
		pthread_rwlock_unlock(&devices_lock);
}

void painter_start(void)
{
	RING_INIT_ON(&orders, storage);
	thread_start("culprit-painter", run_painter, "the HUD");
}
