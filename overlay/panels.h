/* The parts that layout.c chooses among. A panel adds its shapes and sets the size of the scene's panel. */
#pragma once

#include "overlay/rows.h"

/* Of the line that layout.c may add to a panel. */
#define STATUS_HEIGHT 17

struct content {
	const struct live_view *view;
	const struct config *config;
	struct reserved_rows *reserved; /* The layout's to change. */
};

struct room {
	int width, height;
	bool at_right, at_bottom;
};

/* Each returns whether it fits, which does not depend on the view: the HUD keeps its scale whatever the game does. */
bool panel_fps(struct scene *scene, const struct content *content, struct room room);
bool panel_full(struct scene *scene, const struct content *content, struct room room);
bool panel_line(struct scene *scene, const struct content *content, struct room room);
