#include "os/inventory.h"

#include <string.h>
#include <unistd.h>

#include "base/read_start.h"
#include "base/text.h"
#include "os/threads/proc_text.h"
#include "os/threads/tasks.h"

/* Descriptors are classified by the start of their link's target. The first match counts. */
static const struct {
	const char *start, *name;
} descriptor_kinds[] = {
	{ "socket:", "sockets" },
	{ "pipe:", "pipes" },
	{ "anon_inode:[eventfd]", "eventfds" },
	{ "anon_inode:[eventpoll]", "epoll descriptors" },
	{ "anon_inode:[timerfd]", "timerfds" },
	{ "anon_inode:sync_file", "GPU sync descriptors" },
	{ "anon_inode:syncobj_file", "GPU sync descriptors" },
	{ "anon_inode:dmabuf", "dma-buf descriptors" },
	{ "/dmabuf:", "dma-buf descriptors" },
	{ "/memfd:", "shared memory descriptors" },
	{ "/dev/shm/", "shared memory descriptors" },
	{ "/dev/", "open devices" },
	{ "/", "open files" },
	{ "", "other descriptors" },
};

struct inventory_totals {
	char main_name[TASK_NAME_BYTES + 1];
	int32_t tid; /* The thread whose descriptors are being counted. */
	int64_t threads, descriptors, by_kind[COUNT_OF(descriptor_kinds)];
};

/* The status file has cheap counters. smaps would distinguish more kinds, but it walks the page tables with the
 * mappings locked. That takes 10 ms for 512 MiB, during which the game can map nothing. */
static void add_ram(struct resource_counts *counts)
{
	static const struct {
		const char *label, *name;
	} kinds[] = {
		{ "\nRssAnon:", "anonymous RAM" },
		{ "\nRssFile:", "RAM of mapped files" },
		{ "\nRssShmem:", "shared RAM" },
		{ "\nVmSwap:", "swapped memory" },
	};
	char status[4096];
	uint64_t kib;

	if (read_start("/proc/thread-self/status", 0, status, sizeof(status)) <= 0)
		return;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (proc_parse_labelled(status, kinds[i].label, &kib))
			resource_counts_add(counts, kinds[i].name, true, (int64_t)kib * 1024);
}

static bool count_descriptor(void *context, int32_t descriptor)
{
	struct inventory_totals *totals = context;
	char path[64], target[32] = "";
	size_t kind = 0;

	TEXT_PRINT(path, "/proc/self/task/%d/fd/%d", totals->tid, descriptor);
	if (readlink(path, target, sizeof(target) - 1) < 0)
		return true;
	while (!text_starts_with(target, descriptor_kinds[kind].start))
		kind++;
	totals->by_kind[kind]++;
	totals->descriptors++;
	return true;
}

static bool count_thread(void *context, int32_t tid)
{
	struct inventory_totals *totals = context;
	char path[64], name[sizeof(totals->main_name)];

	TEXT_PRINT(path, "/proc/self/task/%d/comm", tid);
	/* A game's own name may also begin with "culprit", and its threads inherit that name. */
	if (read_start(path, 0, name, sizeof(name)) <= 0 ||
	    (text_starts_with(name, "culprit") && strcmp(name, totals->main_name) != 0))
		return true;
	totals->threads++;
	/* The game's threads share one descriptor table, but a main thread that has ended shows no descriptors. */
	if (!totals->descriptors) {
		totals->tid = tid;
		TEXT_PRINT(path, "/proc/self/task/%d/fd", tid);
		tasks_list(path, count_descriptor, totals);
	}
	return true;
}

void inventory_add(struct resource_counts *counts)
{
	struct inventory_totals totals = { 0 };

	add_ram(counts);
	read_start("/proc/self/comm", 0, totals.main_name, sizeof(totals.main_name));
	tasks_list("/proc/self/task", count_thread, &totals);
	if (totals.threads)
		resource_counts_add(counts, "threads", false, totals.threads);
	for (size_t i = 0; totals.descriptors && i < COUNT_OF(descriptor_kinds); i++)
		resource_counts_add(counts, descriptor_kinds[i].name, false, totals.by_kind[i]);
}
