/* The HUD on one swapchain, as drawn from one queue. The painter fills one of two sheets and offers it; the presenting
 * thread takes it up, and replays its commands at each present until the next offer. Neither waits for the other.
 * surface.h says who calls what. */
#pragma once

#include "layer/hud/sheet.h"

struct hud_easel;

/* NULL if out of memory. Any other failure comes out at the first showing. */
struct hud_easel *hud_easel_create(const struct swapchain *swapchain, const struct queue *queue,
                                   struct hud_pipeline *pipeline);
VkResult hud_easel_show(struct hud_easel *easel, const struct hud_picture *picture, float white);

bool hud_easel_draw(struct hud_easel *easel, uint32_t image, VkPresentInfoKHR *present);
bool hud_easel_was_first_draw(struct hud_easel *easel);

void hud_easel_await_first_draw(const struct hud_easel *easel);
void hud_easel_release_images(struct hud_easel *easel);
void hud_easel_destroy(struct hud_easel *easel);
