/* The thread that listens for hotkeys and for the focus. */
#pragma once

#include <stdint.h>

/* `display` is DISPLAY, lives for ever, and may be NULL. */
void keys_start(const char *display);

/* Any thread. The game's window that has the focus, as in struct swapchain; 0 if none has, or there is no telling. */
uint64_t keys_focused_window(void);
