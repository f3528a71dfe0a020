#include "layer/hud/surface.h"

#include <stdlib.h>

#include "layer/hud/hud_queue_state.h"

#define QUEUE_STATES_MAX 8

struct hud_surface {
	/* Entries are never removed. Queues share no objects, since nothing orders one queue's work after another's. */
	const struct queue *queues[QUEUE_STATES_MAX];
	struct hud_queue_state *queue_states[QUEUE_STATES_MAX];
	_Atomic uint32_t count;
	_Atomic(const struct queue *) new_queue;
	struct hud_queue_state *drawn; /* The state of the latest draw. Used only on the presenting thread. */
};

static struct hud_queue_state *queue_state_for(const struct hud_surface *surface, const struct queue *queue)
{
	for (uint32_t i = 0, count = surface->count; i < count; i++)
		if (surface->queues[i] == queue)
			return surface->queue_states[i];
	return NULL;
}

const struct queue *hud_surface_take_new_queue(const struct swapchain *swapchain)
{
	struct hud_surface *surface = swapchain->hud;

	if (!surface)
		return swapchain->queue;

	const struct queue *queue = atomic_exchange(&surface->new_queue, NULL);

	return surface->count == QUEUE_STATES_MAX || queue_state_for(surface, queue) ? NULL : queue;
}

VkResult hud_surface_add_queue(struct swapchain *swapchain, const struct queue *queue, struct hud_pipeline *pipeline)
{
	TRY(pipeline ? pipeline->result : VK_ERROR_OUT_OF_HOST_MEMORY);

	struct hud_surface *surface = swapchain->hud ? swapchain->hud : calloc(1, sizeof(*surface));
	struct hud_queue_state *state = surface ? hud_queue_state_create(swapchain, queue, pipeline) : NULL;

	swapchain->hud = surface;
	if (!state)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	surface->queues[surface->count] = queue;
	surface->queue_states[surface->count] = state;
	surface->count++;
	return VK_SUCCESS;
}

VkResult hud_surface_show(const struct swapchain *swapchain, const struct hud_picture *picture, double hdr_white_nits)
{
	const struct hud_surface *surface = swapchain->hud;

	for (uint32_t i = 0; surface && i < surface->count; i++)
		TRY(hud_queue_state_show(surface->queue_states[i], picture,
		                         colour_space_hud_white(swapchain->space, hdr_white_nits)));
	return VK_SUCCESS;
}

void hud_surface_settle(const struct hud_surface *surface)
{
	for (uint32_t i = 0; surface && i < surface->count; i++) {
		hud_queue_state_show(surface->queue_states[i], NULL, 0);
		hud_queue_state_await_first_draw(surface->queue_states[i]);
	}
}

bool hud_surface_draw(struct hud_surface *surface, const struct queue *queue, uint32_t image, VkPresentInfoKHR *present)
{
	surface->drawn = queue_state_for(surface, queue);
	if (!surface->drawn)
		surface->new_queue = queue;
	return surface->drawn && hud_queue_state_draw(surface->drawn, image, present);
}

bool hud_surface_was_first_draw(struct hud_surface *surface)
{
	return hud_queue_state_was_first_draw(surface->drawn);
}

void hud_surface_release_images(struct hud_surface *surface)
{
	for (uint32_t i = 0; surface && i < surface->count; i++)
		hud_queue_state_release_images(surface->queue_states[i]);
}

void hud_surface_destroy(struct hud_surface *surface)
{
	for (uint32_t i = 0; surface && i < surface->count; i++)
		hud_queue_state_destroy(surface->queue_states[i]);
	free(surface);
}
