#include "os/inventory.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "os/proc_text.h"
#include "os/tasks.h"

/* By how the descriptor's link begins. The first that fits counts. */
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

struct tally {
	char main_name[TASK_NAME_BYTES + 1];
	int32_t tid; /* Whose descriptors are being counted. */
	int64_t threads, descriptors, by_kind[COUNT_OF(descriptor_kinds)];
};

static bool starts_with(const char *string, const char *start)
{
	return strncmp(string, start, strlen(start)) == 0;
}

static bool read_text(const char *path, char *buffer, size_t capacity)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return false;

	ssize_t length = read(file, buffer, capacity - 1);

	close(file);
	buffer[MAX(length, 0)] = '\0';
	return length > 0;
}

/* smaps would tell more kinds apart, but it walks the page tables with the mappings locked: 10 ms for 512 MiB, during
 * which the game can map nothing. These are counters. */
static void add_ram(struct census *census)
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

	if (!read_text("/proc/thread-self/status", status, sizeof(status)))
		return;
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (proc_parse_labelled(status, kinds[i].label, &kib))
			census_add(census, kinds[i].name, true, (int64_t)kib * 1024);
}

static bool count_descriptor(void *context, int32_t descriptor)
{
	struct tally *tally = context;
	char path[64], target[32] = "";
	struct text text = TEXT_ON(path);
	size_t kind = 0;

	text_format(&text, "/proc/self/task/%d/fd/%d", tally->tid, descriptor);
	if (readlink(path, target, sizeof(target) - 1) < 0)
		return true;
	while (!starts_with(target, descriptor_kinds[kind].start))
		kind++;
	tally->by_kind[kind]++;
	tally->descriptors++;
	return true;
}

static bool count_thread(void *context, int32_t tid)
{
	struct tally *tally = context;
	char path[64], name[sizeof(tally->main_name)];
	struct text text = TEXT_ON(path);

	text_format(&text, "/proc/self/task/%d/comm", tid);
	/* A game's own name may begin as ours do, and its threads inherit it. */
	if (!read_text(path, name, sizeof(name)) || (starts_with(name, "culprit") && strcmp(name, tally->main_name) != 0))
		return true;
	tally->threads++;
	/* They share one table, but a main thread that has ended shows none. */
	if (!tally->descriptors) {
		tally->tid = tid;
		text = TEXT_ON(path);
		text_format(&text, "/proc/self/task/%d/fd", tid);
		tasks_list(path, count_descriptor, tally);
	}
	return true;
}

void inventory_add(struct census *census)
{
	struct tally tally = { 0 };

	add_ram(census);
	read_text("/proc/self/comm", tally.main_name, sizeof(tally.main_name));
	tasks_list("/proc/self/task", count_thread, &tally);
	if (tally.threads)
		census_add(census, "threads", false, tally.threads);
	for (size_t i = 0; tally.descriptors && i < COUNT_OF(descriptor_kinds); i++)
		census_add(census, descriptor_kinds[i].name, false, tally.by_kind[i]);
}
