/* The ways of getting the HUD's picture into a swapchain's image. */
#pragma once

enum hud_method {
	HUD_BY_NOTHING,
	HUD_BY_QUAD,    /* The blending hardware, which is right only for plain sRGB. */
	HUD_BY_STORAGE, /* A compute shader, on the image itself. */
	HUD_BY_COPY,    /* A compute shader, on a copy of the HUD's rectangle that is then copied back. */
};
