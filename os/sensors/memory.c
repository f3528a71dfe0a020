/* RAM, swap and the game's resident memory, from /proc. */
#include <errno.h>
#include <unistd.h>

#include "os/sensors/source.h"
#include "os/threads/proc_text.h"

/* Returns NAN if either line is missing, or if the total is 0. */
static double used_gib(const char *meminfo, const char *total_label, const char *free_label)
{
	uint64_t total_kib, free_kib;

	if (!proc_parse_labelled(meminfo, total_label, &total_kib) ||
	    !proc_parse_labelled(meminfo, free_label, &free_kib) || !total_kib)
		return NAN;
	return (double)(total_kib - MIN(free_kib, total_kib)) * 1024 * GIB_PER_BYTE;
}

static int read_meminfo(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	char text[4096];
	int error = sensor_file_read(source->path.text, "", text, sizeof(text), NULL);

	sensors_set(sensors, SENSOR_RAM_USED, used_gib(text, "MemTotal:", "MemAvailable:"));
	sensors_set(sensors, SENSOR_SWAP_USED, used_gib(text, "SwapTotal:", "SwapFree:"));
	return error;
}

static int read_statm(struct source *source, __attribute__((unused)) int64_t since_ns, struct sensors *sensors)
{
	char text[256];
	uint64_t pages;
	int error = sensor_file_read(source->path.text, "", text, sizeof(text), NULL);

	if (error)
		return error;
	/* statm is all zeros once the game's first thread has ended. */
	if (!proc_parse_labelled(text, " ", &pages) || !pages)
		return ENODATA;
	sensors_set(sensors, SENSOR_PROCESS_RSS, (double)pages * (double)sysconf(_SC_PAGESIZE) * GIB_PER_BYTE);
	return 0;
}

void memory_offer(struct sources *sources)
{
	struct source machine = {
		.gives = SENSOR_BIT(SENSOR_RAM_USED) | SENSOR_BIT(SENSOR_SWAP_USED),
		.read = read_meminfo,
		.path = sensor_path("%s/proc/meminfo", sources->root),
	};
	struct source game = {
		.gives = SENSOR_BIT(SENSOR_PROCESS_RSS),
		.read = read_statm,
		.path = sensor_path("%s/proc/self/statm", sources->root),
		.is_of_game = true,
	};

	sources_offer(sources, machine);
	sources_offer(sources, game);
}
