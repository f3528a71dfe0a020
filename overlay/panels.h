/* The three kinds of panel that layout.c chooses among. Each adds its shapes to the scene and sets the panel's size. */
#pragma once

#include "overlay/rows.h"

/* The height of the status line that layout.c may add to a panel. */
#define STATUS_HEIGHT 17

struct content {
	const struct live_view *view;
	const struct config *config;
	struct reserved_rows *reserved; /* The layout updates this. */
};

struct room {
	int width, height;
	bool at_right, at_bottom;
};

/* Each returns whether the panel fits. The figures do not affect that, so the HUD keeps its scale during play. */
bool panel_fps(struct scene *scene, const struct content *content, struct room room);
bool panel_full(struct scene *scene, const struct content *content, struct room room);
bool panel_line(struct scene *scene, const struct content *content, struct room room);
