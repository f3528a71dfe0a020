/* Measures the memory, descriptors and threads that the process holds. */
#include <glob.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/game/unruly/unruly.h"

static FILE *open_file(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		kit_exit(EXIT_FAILURE, "%s: %m", path);
	return file;
}

static long status_figure(const char *label)
{
	FILE *file = open_file("/proc/self/status", "re");
	long figure = 0;

	for (char line[256]; fgets(line, sizeof(line), file);)
		if (strncmp(line, label, strlen(label)) == 0)
			figure = strtol(line + strlen(label), NULL, 10);
	fclose(file);
	return figure;
}

static size_t count_mappings(void)
{
	FILE *file = open_file("/proc/self/maps", "re");
	size_t count = 0;

	for (int byte; (byte = getc(file)) != EOF;)
		count += byte == '\n';
	fclose(file);
	return count;
}

/* Threads may have tables of their own. */
static size_t count_fullest_table(void)
{
	glob_t folders = { 0 };
	size_t most = 0;

	glob("/proc/self/task/*/fd", GLOB_NOSORT, NULL, &folders);
	for (size_t i = 0; i < folders.gl_pathc; i++) {
		glob_t descriptors = { 0 };
		char pattern[64];

		snprintf(pattern, sizeof(pattern), "%s/*", folders.gl_pathv[i]);
		glob(pattern, GLOB_NOSORT, NULL, &descriptors);
		most = MAX(most, descriptors.gl_pathc);
		globfree(&descriptors);
	}
	globfree(&folders);
	return most;
}

void gauge_at(unsigned done)
{
	if (done % MAX(stage.count / 4, 1) != 0)
		return;
	kit_wait_idle(stage.gpu, KIT_WAIT_QUEUE_IDLE);
	malloc_trim(0);

	struct mallinfo2 heap = mallinfo2();
	FILE *file = open_file("gauges.jsonl", "ae");

	fprintf(file, "{\"heap_kib\":%zu,\"ram_kib\":%ld,\"mappings\":%zu,\"descriptors\":%zu,\"threads\":%ld}\n",
	        (heap.uordblks + heap.hblkhd) / 1024, status_figure("RssAnon:"), count_mappings(), count_fullest_table(),
	        status_figure("Threads:"));
	fclose(file);
}
