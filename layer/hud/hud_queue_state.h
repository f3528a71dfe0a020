/* The HUD on one swapchain, as drawn from one queue. The session thread fills one of two textures and offers it. The
 * presenting thread takes the offer, and submits its commands at each present until the next offer. Neither thread
 * waits for the other. surface.h says which thread calls each function. */
#pragma once

#include "layer/hud/hud_texture.h"

struct hud_queue_state;

/* Returns NULL if out of memory. hud_queue_state_show returns any other failure. */
struct hud_queue_state *hud_queue_state_create(const struct swapchain *swapchain, const struct queue *queue,
                                               struct hud_pipeline *pipeline);
VkResult hud_queue_state_show(struct hud_queue_state *state, const struct hud_picture *picture, float white);

bool hud_queue_state_draw(struct hud_queue_state *state, uint32_t image, VkPresentInfoKHR *present);
bool hud_queue_state_was_first_draw(struct hud_queue_state *state);

void hud_queue_state_await_first_draw(const struct hud_queue_state *state);
void hud_queue_state_release_images(struct hud_queue_state *state);
void hud_queue_state_destroy(struct hud_queue_state *state);
