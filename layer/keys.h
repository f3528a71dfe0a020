/* The thread that listens for hotkeys and for the focus. */
#pragma once

#include <stdint.h>

/* `display` is DISPLAY, lives for ever, and may be NULL. */
void keys_start(const char *display);

/* Any thread. The game's X11 window that has the focus; 0 if none has, or there is no telling. */
uint32_t keys_focused_window(void);
