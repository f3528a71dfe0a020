#include "os/affinity/topology.h"

#include <dirent.h>
#include <stdlib.h>

#include "base/text.h"
#include "os/sensors/files.h"

#define CACHES_MAX 8

/* Returns the file's first number, which in a list of processors is the lowest. Returns -1 if there is none. */
static PRINTF_LIKE(2) long read_number(const char *folder, const char *format, ...)
{
	char buffer[64], content[16];
	struct text name = TEXT_ON(buffer);

	TEXT_FORMAT_ARGUMENTS(&name, format);
	sensor_file_read(folder, buffer, content, sizeof(content), NULL);
	return *content >= '0' && *content <= '9' ? strtol(content, NULL, 10) : -1;
}

static int16_t as_processor(long number)
{
	return (int16_t)(number >= 0 && number < CPU_SETSIZE ? number : TOPOLOGY_UNKNOWN);
}

static void read_l3(struct processor *processor, const char *folder, int number)
{
	for (int index = 0; index < CACHES_MAX; index++) {
		if (read_number(folder, "cpu%d/cache/index%d/level", number, index) != 3)
			continue;

		long kib = read_number(folder, "cpu%d/cache/index%d/size", number, index);

		if (kib > 0) {
			processor->die = as_processor(read_number(folder, "cpu%d/cache/index%d/shared_cpu_list", number, index));
			processor->l3_kib = (uint32_t)kib;
		}
		return;
	}
}

void topology_read(struct topology *topology, const char *root)
{
	struct sensor_path folder = sensor_path("%s/sys/devices/system/cpu", root);
	DIR *listing = opendir(folder.text);

	for (size_t i = 0; i < CPU_SETSIZE; i++)
		topology->processors[i] = (struct processor){ TOPOLOGY_UNKNOWN, TOPOLOGY_UNKNOWN, 0 };
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		bool is_processor =
			text_starts_with(entry->d_name, "cpu") && entry->d_name[3] >= '0' && entry->d_name[3] <= '9';
		int number = is_processor ? as_processor(strtol(entry->d_name + 3, NULL, 10)) : TOPOLOGY_UNKNOWN;

		/* A processor that cannot go offline has no "online" file. */
		if (number == TOPOLOGY_UNKNOWN || read_number(folder.text, "cpu%d/online", number) == 0)
			continue;
		topology->processors[number].core =
			as_processor(read_number(folder.text, "cpu%d/topology/thread_siblings_list", number));
		read_l3(&topology->processors[number], folder.text, number);
	}
	closedir(listing);
}
