/* The parts that layout.c chooses among. A panel adds its shapes and sets the size of the scene's panel. */
#pragma once

#include "overlay/layout.h"

/* Of the line that layout.c may add to a panel. */
#define STATUS_HEIGHT 17

struct room {
	int width, height;
	bool at_right, at_bottom;
};

/* Each returns whether it fits, which does not depend on the view: the HUD keeps its scale whatever the game does. */
bool panel_fps(const struct sketch *sketch, const struct content *content, struct room room);
bool panel_full(const struct sketch *sketch, const struct content *content, struct room room);
bool panel_line(const struct sketch *sketch, const struct content *content, struct room room);

/* The frame-time graph with its labels, within the box. */
void graph_sketch(const struct sketch *sketch, const struct live_view *view, struct box box);

#define NO_SLOW_FRAMES "No slow frames"

/* Of those of the last few seconds, the newest that is at least half as long as the longest. NULL if there is none. */
const struct live_slow *slow_frame_notable(const struct live_view *view);
/* That one, or else the newest of all. NULL if there is none. */
const struct live_slow *slow_frame_latest(const struct live_view *view);
