/* Culprit's threads and descriptors, as /proc shows them. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench/stalls/stalls.h"

#define TEXT_BYTES 80

/* Returns an empty string if the thread has ended. */
static const char *read_text(const char *task, const char *name, char text[TEXT_BYTES])
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", task, name);
	memset(text, 0, TEXT_BYTES);
	int fd = open(path, O_RDONLY);
	if (fd < 0)
		return "";
	ssize_t bytes = read(fd, text, TEXT_BYTES - 1);
	close(fd);
	return bytes > 0 ? text : "";
}

static unsigned count_descriptors(const char *task)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/fd/*", task);
	unsigned count = glob(pattern, GLOB_NOSORT, NULL, &found) == 0 ? found.gl_pathc : 0;
	globfree(&found);
	return count;
}

/* A descriptor opened just now shows only in tables that are shared with ours. */
static bool shares_descriptors(const char *task)
{
	char path[PATH_MAX], target[TEXT_BYTES] = "";
	int marker = memfd_create("marker", 0);

	require(marker >= 0, "make a memfd");
	snprintf(path, sizeof(path), "%s/fd/%d", task, marker);
	bool shares = readlink(path, target, sizeof(target) - 1) > 0 && strstr(target, "memfd:marker");
	close(marker);
	return shares;
}

struct footprint footprint_measure(void)
{
	struct footprint footprint = { .at_ns = clock_now_ns(), .descriptors = count_descriptors("/proc/self") };
	char text[TEXT_BYTES];
	glob_t tasks;

	require(glob("/proc/self/task/*", GLOB_NOSORT, NULL, &tasks) == 0, "list threads");
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		const char *task = tasks.gl_pathv[i];

		if (strncmp(read_text(task, "comm", text), "culprit", strlen("culprit")) != 0) {
			footprint.threads++;
			continue;
		}
		footprint.culprit_cpu_ns += strtoll(read_text(task, "schedstat", text), NULL, 10);
		if (!shares_descriptors(task))
			footprint.private_descriptors += count_descriptors(task);
	}
	globfree(&tasks);
	return footprint;
}

void footprint_print(const char *phase, const struct footprint *before, const struct footprint *after)
{
	printf("{\"type\":\"census\",\"phase\":\"%s\",\"ms\":%.3f,\"culprit_ms\":%.3f,\"threads\":%u,\"descriptors\":%u,"
	       "\"private_descriptors\":%u}\n",
	       phase, ns_to_ms(after->at_ns - before->at_ns), ns_to_ms(after->culprit_cpu_ns - before->culprit_cpu_ns),
	       after->threads, after->descriptors, after->private_descriptors);
}
