#include "layer/swapchain/capture.h"

#include "base/log.h"
#include "layer/swapchain/capture_copy.h"
#include "layer/swapchain/orientation.h"

/* Returns the swapchain's window or, if the swapchain is gone, the largest window. Returns 0 if there is none. */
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

/* Returns the newest presented swapchain of the job's window, or NULL. */
static struct swapchain *find_target(struct capture_job *job, uint32_t serial)
{
	struct swapchain_walk walk = { 0 };
	struct swapchain *target = NULL;

	if (!job->window)
		job->window = find_window(serial);
	for (struct swapchain *swapchain; (swapchain = swapchain_next(&walk));)
		if (swapchain->queue && swapchain->window == job->window && (!target || swapchain->serial > target->serial))
			target = swapchain;
	return target;
}

/* Returns NULL if a copy can be tried. */
static const char *why_no_copy(const struct swapchain *swapchain)
{
	if (swapchain->no_capture_because[0])
		return swapchain->no_capture_because;
	if (swapchain->device->lost)
		return "the device is lost";
	if (!(swapchain->queue->flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT)))
		return "the game presents from a queue that cannot copy";
	return NULL;
}

/* Returns false while the copy is not ready. */
static bool fetch(struct swapchain *target, uint32_t id, double hdr_white_nits, struct capture_image *image)
{
	const char *reason = why_no_copy(target);
	const VkExtent2D upright = orientation_extent(target->transform, target->extent);

	*image = (struct capture_image){ upright.width, upright.height, NULL };
	if (!reason) {
		VkResult result = capture_copy_fetch(target, id, hdr_white_nits, &image->rgb);

		if (result == VK_NOT_READY)
			return false;
		reason = result == VK_SUCCESS ? NULL : result_name(result);
	}
	if (reason)
		log_problem("the capture has no picture: %s", reason);
	return true;
}

bool capture_job_update(struct capture_job *job, uint32_t id, uint32_t serial, double hdr_white_nits,
                        struct capture_image *image)
{
	struct swapchain_walk walk = { 0 };

	if (id != job->id)
		*job = (struct capture_job){ .id = id };

	struct swapchain *target = id && !job->is_done ? find_target(job, serial) : NULL;
	bool has_image = target && fetch(target, id, hdr_white_nits, image);

	job->is_done |= has_image;
	job->holds_memory = target != NULL;
	for (struct swapchain *swapchain; (swapchain = swapchain_next(&walk));)
		if (swapchain != target && !capture_copy_withdraw(swapchain->capture))
			job->holds_memory = true;
	return has_image;
}
