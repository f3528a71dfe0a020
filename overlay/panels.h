/* The parts that layout.c chooses among. A panel adds its shapes and sets the size of the scene's panel. */
#pragma once

#include "overlay/scene.h"

struct room {
	int width, height;
	bool at_right, at_bottom;
};

/* Each returns whether it fits, which does not depend on the view: the HUD keeps its size whatever the game does. */
bool panel_fps(const struct sketch *sketch, const struct live_view *view, struct room room);
bool panel_full(const struct sketch *sketch, const struct live_view *view, struct room room);

/* The frame-time graph with its labels, within the box. */
void graph_sketch(const struct sketch *sketch, const struct live_view *view, struct box box);
