#include "recording/cause_map.h"

#include <string.h>

#include "base/log.h"

enum cause cause_from_file(const char *name)
{
	enum cause cause = CAUSE_UNATTRIBUTED;

	if (!cause_from_name(name, &cause) && *name)
		LOG_ONCE("the recording names a cause that this version of Culprit does not know, \"%.40s\"; "
		         "such causes count as unattributed",
		         name);
	return cause;
}

struct cause_map cause_map_from_names(const void *names, size_t count)
{
	struct cause_map map = { .count = count <= CAUSE_MAP_MAX ? count : 0 };
	char name[CAUSE_NAME_BYTES + 1] = "";

	for (size_t i = 0; i < map.count; i++) {
		memcpy(name, (const char *)names + i * CAUSE_NAME_BYTES, CAUSE_NAME_BYTES);
		map.of[i] = cause_from_file(name);
	}
	return map;
}

struct cause_map cause_map_of_format_1(void)
{
	static const char names[][CAUSE_NAME_BYTES] = {
		"pipeline", "resource", "gpu",   "submit",  "present",   "swapchain", "pacing",  "cpu",          "file",
		"paging",   "lock",     "sleep", "handoff", "preempted", "stopped",   "overlay", "unattributed",
	};

	return cause_map_from_names(names, COUNT_OF(names));
}
