#include "os/affinity/topology.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/sensors/files.h"

#define CACHES_MAX 8

/* The number that the file starts with, which for a list of processors is the lowest; negative if there is none. */
static PRINTF_LIKE(2) long read_number(const char *root, const char *format, ...)
{
	char buffer[PATH_MAX], content[16];
	struct text path = TEXT_ON(buffer);

	text_format(&path, "%s/sys/devices/system/cpu/", root);
	TEXT_FORMAT_ARGUMENTS(&path, format);
	sensor_file_read(buffer, "", content, sizeof(content), NULL);
	return *content >= '0' && *content <= '9' ? strtol(content, NULL, 10) : -1;
}

static int16_t as_processor(long number)
{
	return (int16_t)(number >= 0 && number < CPU_SETSIZE ? number : TOPOLOGY_UNKNOWN);
}

static void read_l3(struct processor *processor, const char *root, int number)
{
	for (int index = 0; index < CACHES_MAX; index++) {
		if (read_number(root, "cpu%d/cache/index%d/level", number, index) != 3)
			continue;

		long kib = read_number(root, "cpu%d/cache/index%d/size", number, index);

		if (kib > 0) {
			processor->die = as_processor(read_number(root, "cpu%d/cache/index%d/shared_cpu_list", number, index));
			processor->l3_kib = (uint32_t)kib;
		}
		return;
	}
}

void topology_read(struct topology *topology, const char *root)
{
	char buffer[PATH_MAX];

	for (size_t i = 0; i < CPU_SETSIZE; i++)
		topology->processors[i] = (struct processor){ TOPOLOGY_UNKNOWN, TOPOLOGY_UNKNOWN, 0 };
	TEXT_PRINT(buffer, "%s/sys/devices/system/cpu", root);

	DIR *folder = opendir(buffer);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		bool is_processor = strncmp(entry->d_name, "cpu", 3) == 0 && entry->d_name[3] >= '0' && entry->d_name[3] <= '9';
		int number = is_processor ? as_processor(strtol(entry->d_name + 3, NULL, 10)) : TOPOLOGY_UNKNOWN;

		/* One that cannot go offline has no such file. */
		if (number == TOPOLOGY_UNKNOWN || read_number(root, "cpu%d/online", number) == 0)
			continue;
		topology->processors[number].core =
			as_processor(read_number(root, "cpu%d/topology/thread_siblings_list", number));
		read_l3(&topology->processors[number], root, number);
	}
	closedir(folder);
}
