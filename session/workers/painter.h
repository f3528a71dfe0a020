/* The thread that paints the HUD, and tends the GPU's queries and captures. It works only when the analyzer asks. */
#pragma once

#include "core/live.h"

void painter_start(void);
/* Any thread. Returns once it will call the driver no more, or after a second. */
void painter_stop(void);

/* The analyzer; never waits. Has the view shown on the swapchain with that serial number, and on no other. False if the
 * painter is still behind with earlier views. */
bool painter_show(const struct live_view *view, uint32_t swapchain);
/* Has it tend the timers and a capture, with no new view. */
void painter_wake(void);
/* Any thread; never waits. With 1 just before a software driver is given a draw for which it must compile our shaders,
 * and with -1 once that is over. */
void painter_count_compiles(int change);
