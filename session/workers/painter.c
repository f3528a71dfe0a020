#include "session/workers/painter.h"

static void hand_over(struct painter *painter)
{
	painter->stage = PAINTER_HAS_PICTURE;
	eventcount_notify(&painter->shared->wakeup);
}

struct live_view *painter_begin_view(struct painter *painter)
{
	return painter->stage == PAINTER_IDLE ? &painter->view : NULL;
}

void painter_end_view(struct painter *painter, uint32_t swapchain)
{
	painter->painted = (struct painted_hud){ .swapchain = swapchain };
	if (swapchain) {
		painter->stage = PAINTER_HAS_VIEW;
		eventcount_notify(&painter->wakeup);
	} else {
		hand_over(painter);
	}
}

static void paint(struct painter *painter, struct hud *hud, const struct config *config)
{
	uint32_t width, height;

	/* Load the font first. A slow disk may take seconds, and the swapchain may be gone by then. */
	hud_load_font(hud, config->font);
	painter->painted.hdr_white_nits = config->hdr_white_nits;
	if (painter->shared->frontend->image_size(painter->painted.swapchain, &width, &height))
		painter->painted.picture = hud_paint(hud, &painter->view, config, width, height);
}

static void run_painter(void *context)
{
	struct painter *painter = context;
	const struct config *config = NULL;
	struct hud *hud = NULL;

	thread_own_descriptors();
	for (uint32_t sequence = 0; !painter->shared->threads.must_end; sequence = eventcount_sequence(&painter->wakeup)) {
		if (painter->stage == PAINTER_HAS_VIEW) {
			settings_refresh(&painter->shared->settings, &config);
			hud = hud ? hud : hud_create();
			if (hud)
				paint(painter, hud, config);
			hand_over(painter);
		}
		eventcount_wait(&painter->wakeup, sequence, EVENTCOUNT_FOREVER);
	}
	hud_destroy(hud);
}

void painter_start(struct painter *painter, struct session_shared *shared)
{
	painter->shared = shared;
	thread_start(&shared->threads, "culprit-painter", run_painter, painter, "the HUD");
}
