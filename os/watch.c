#include "os/watch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define THREADS_MAX 1024

struct watch {
	size_t count;
	struct look looks[THREADS_MAX];
	char names[THREADS_MAX][17];
};

struct watch *watch_create(void)
{
	return calloc(1, sizeof(struct watch));
}

void watch_add(struct watch *watch, int32_t tid)
{
	for (size_t i = 0; i < watch->count; i++)
		if (watch->looks[i].tid == tid)
			return;
	if (watch->count < THREADS_MAX)
		watch->looks[watch->count++] = (struct look){ .tid = tid };
}

static const char *read_name(int32_t tid, char name[17])
{
	char path[64];
	struct text text = TEXT_ON(path);

	text_format(&text, "/proc/self/task/%d/comm", tid);

	int file = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = file < 0 ? 0 : read(file, name, 16);

	if (file >= 0)
		close(file);
	name[MAX(length - 1, 0)] = '\0';
	return name;
}

const struct look *watch_look(struct watch *watch, size_t *count)
{
	*count = 0;
	for (size_t i = 0; i < watch->count; i++) {
		struct look look = watch->looks[i];

		if (look.cpu_ns == ABSENT)
			continue;
		look.name = look.at_ns ? NULL : read_name(look.tid, watch->names[*count]);
		/* As pthread_getcpuclockid makes it. */
		look.cpu_ns = clock_read_ns((clockid_t)(~(uint32_t)look.tid << 3 | 6));
		look.at_ns = clock_now_ns();
		watch->looks[(*count)++] = look;
	}
	watch->count = *count;
	return watch->looks;
}
