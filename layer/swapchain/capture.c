#include "layer/swapchain/capture.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "layer/swapchain/capture_copy.h"
#include "layer/swapchain/orientation.h"
#include "session/workers/painter.h"

#define TIMEOUT_S 3
#define NO_PICTURE "the capture has no picture: "

/* Each asking has a ticket, from 1 up, so that a late answer to one is not taken for the next. */
static _Atomic uint32_t wanted_ticket; /* 0 if none is wanted. */
static _Atomic uint32_t wanted_serial;
/* The painter's while answered_ticket is 0, and otherwise the analyzer's. */
static struct capture_image answer;
static _Atomic uint32_t answered_ticket;
static int64_t deadline_ns; /* The analyzer's. */

void capture_ask(uint32_t swapchain_serial)
{
	static uint32_t tickets;

	if (capture_is_busy())
		return;
	deadline_ns = clock_now_ns() + TIMEOUT_S * NS_PER_S;
	wanted_serial = swapchain_serial;
	wanted_ticket = ++tickets;
	painter_wake();
}

bool capture_is_busy(void)
{
	return wanted_ticket != 0;
}

bool capture_take(struct capture_image *image)
{
	uint32_t answered = answered_ticket;
	bool is_done = answered && answered == wanted_ticket;

	if (is_done)
		*image = answer;
	else if (answered)
		free(answer.rgb);
	if (answered)
		answered_ticket = 0;
	if (!is_done) {
		if (!capture_is_busy() || clock_now_ns() < deadline_ns)
			return false;
		log_problem(NO_PICTURE "no frame could be copied within %d s", TIMEOUT_S);
		*image = (struct capture_image){ 0 };
	}
	wanted_ticket = 0;
	/* It has memory to free. */
	painter_wake();
	return true;
}

/* The painter's view of an asking. */
struct job {
	uint32_t ticket, serial;
	uint64_t window; /* 0 until it is known. */
	bool is_answered;
};

/* If that swapchain is gone already, the largest window is the game's. 0 if there is none. */
static uint64_t find_window(uint32_t serial)
{
	struct swapchain_walk walk = { 0 };
	uint64_t window = 0, most_pixels = 0;

	for (const struct swapchain *swapchain; (swapchain = swapchain_next(&walk));) {
		uint64_t pixels = (uint64_t)swapchain->extent.width * swapchain->extent.height;

		if (swapchain->serial == serial)
			return swapchain->window;
		if (pixels > most_pixels) {
			most_pixels = pixels;
			window = swapchain->window;
		}
	}
	return window;
}

/* The window's newest swapchain that has been presented. */
static struct swapchain *find_target(struct job *job)
{
	struct swapchain_walk walk = { 0 };
	struct swapchain *target = NULL;

	if (!job->window)
		job->window = find_window(job->serial);
	for (struct swapchain *swapchain; (swapchain = swapchain_next(&walk));)
		if (swapchain->queue && swapchain->window == job->window && (!target || swapchain->serial > target->serial))
			target = swapchain;
	return target;
}

/* NULL if a copy can be tried. */
static const char *obstacle(const struct swapchain *swapchain)
{
	if (swapchain->no_capture_because[0])
		return swapchain->no_capture_because;
	if (swapchain->device->lost)
		return "the device is lost";
	if (!(swapchain->queue->flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT)))
		return "the game presents from a queue that cannot copy";
	return NULL;
}

static void work_on(struct job *job, struct swapchain *target, double hdr_white_nits)
{
	const char *reason = obstacle(target);
	const VkExtent2D upright = orientation_extent(target->transform, target->extent);
	uint8_t *rgb = NULL;

	if (!reason) {
		VkResult result = capture_copy_fetch(target, job->ticket, hdr_white_nits, &rgb);

		if (result == VK_NOT_READY)
			return;
		reason = result == VK_SUCCESS ? NULL : result_name(result);
	}
	if (reason)
		log_problem(NO_PICTURE "%s", reason);
	answer = (struct capture_image){ upright.width, upright.height, rgb };
	answered_ticket = job->ticket;
	job->is_answered = true;
}

void capture_update(double hdr_white_nits)
{
	static struct job job;
	static bool holds_memory;
	uint32_t ticket = wanted_ticket;
	struct swapchain_walk walk = { 0 };

	if (!ticket && !holds_memory)
		return;
	if (ticket != job.ticket)
		job = (struct job){ .ticket = ticket, .serial = wanted_serial };
	pthread_rwlock_rdlock(&swapchains_lock);

	struct swapchain *target = ticket && !job.is_answered ? find_target(&job) : NULL;

	if (target && !answered_ticket)
		work_on(&job, target, hdr_white_nits);
	holds_memory = target != NULL;
	for (struct swapchain *swapchain; (swapchain = swapchain_next(&walk));)
		if (swapchain != target && !capture_copy_withdraw(swapchain->capture))
			holds_memory = true;
	pthread_rwlock_unlock(&swapchains_lock);
}
