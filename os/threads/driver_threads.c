#include "os/threads/driver_threads.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/hash.h"
#include "base/macros.h"
#include "os/threads/proc_text.h"
#include "os/threads/tasks.h"

#define LISTED_MAX 4096

struct thread_list {
	size_t count;
	int32_t tids[LISTED_MAX];
};

/* A ring, so new threads overwrite those of old devices. The name is stored as a hash, which can be atomic. */
static struct {
	_Atomic int32_t tid;
	_Atomic uint32_t creator_name;
} started[512];
static _Atomic size_t started_count;

static bool list_thread(void *context, int32_t tid)
{
	struct thread_list *list = context;

	list->tids[list->count++] = tid;
	return list->count < LISTED_MAX;
}

struct thread_list *driver_threads_before(void)
{
	struct thread_list *list = malloc(sizeof(*list));

	if (list) {
		list->count = 0;
		tasks_list("/proc/self/task", list_thread, list);
	}
	return list;
}

static bool note_if_new(void *context, int32_t tid)
{
	const struct thread_list *before = context;
	char name[TASK_NAME_BYTES + 1] = "";

	for (size_t i = 0; i < before->count; i++)
		if (before->tids[i] == tid)
			return true;

	size_t at = started_count++ % COUNT_OF(started);

	prctl(PR_GET_NAME, name);
	started[at].creator_name = hash_string(name);
	started[at].tid = tid;
	return true;
}

void driver_threads_after(struct thread_list *before)
{
	if (before && before->count > 0 && before->count < LISTED_MAX)
		tasks_list("/proc/self/task", note_if_new, before);
	free(before);
}

bool driver_threads_include(int32_t tid, const char *name)
{
	/* Mesa names its queues "program:queue0", NVIDIA's driver "[vkrt] Analysis", and SwiftShader "Thread<00>". */
	static const char *const marks[] = { ":", "[vk", "Thread<" };

	/* These threads start when devices are first enumerated, or with a swapchain. */
	if (strstr(name, "llvmpipe-") == name || strstr(name, "WSI ") == name || strstr(name, ":disk$"))
		return true;
	for (size_t at = 0; at < MIN(started_count, COUNT_OF(started)); at++) {
		if (started[at].tid != tid)
			continue;
		for (size_t i = 0; i < COUNT_OF(marks); i++)
			if (strstr(name, marks[i]))
				return true;
		return started[at].creator_name == hash_string(name);
	}
	return false;
}
