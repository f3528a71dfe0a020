/* The game's presents, from any of its threads to the analyzer. Nothing here waits. */
#pragma once

#include "base/thread.h"
#include "core/input/call.h"

/* Any thread. If the queue is full the present is lost, and the next one says so. */
void presents_push(const struct present *present);
/* Any thread. How many there have been; wraps. */
uint32_t presents_count(void);

/* One thread. The oldest present, valid until it is released; NULL if there is none. */
const struct present *presents_peek(void);
void presents_release(void);
/* Has the next present ring the bell, which costs it a system call. */
void presents_notify_at_next(struct eventcount *wakeup);
