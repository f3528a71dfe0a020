/* The thread watch: looks at this process's threads, with no privilege and no signal. One thread. */
#pragma once

#include "core/look.h"

struct watch;

/* NULL if out of memory. */
struct watch *watch_create(void);

/* Nothing happens if it is watched already. */
void watch_add(struct watch *watch, int32_t tid);
/* The looks are valid until the next call. A thread's last look says that it has ended. */
const struct look *watch_look(struct watch *watch, size_t *count);
