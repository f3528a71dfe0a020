/* The thread that compresses a capture's picture, which at 4K takes seconds that the other files cannot wait. */
#pragma once

#include "layer/swapchain/capture.h"
#include "recording/write/recording.h"

/* The writer, whose descriptors the thread shares. Takes the pixels, which may be NULL. `number` is the capture's, or 0
 * if it failed. */
void png_worker_enqueue(struct recording *recording, int number, const struct capture_image *image);

/* Any thread. */

/* How many captures have been finished, well or not. */
uint32_t png_worker_finished(void);
/* The number of the last one, or 0 if it failed. */
int png_worker_last_number(void);
/* Whether more than `finished` were finished before the deadline. */
bool png_worker_await(uint32_t finished, int64_t deadline_ns);
/* Returns when no picture waits, or at the deadline. */
void png_worker_drain(int64_t deadline_ns);
