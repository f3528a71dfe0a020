/* The thread that listens for hotkeys and for the focus. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* On the game's thread, since it reads the environment. */
void keys_prepare(void);
void keys_start(void);

/* Any thread. The game's window that has the focus, as in struct swapchain; 0 if none has, or there is no telling. */
uint64_t keys_focused_window(void);
/* Any thread. Whether the game's X11 windows have all been unmapped, as when it is minimised. */
bool keys_window_is_hidden(void);
