/* From the causes that a file names to this version's. A file that numbers its causes holds a copy of `cause_names`. */
#pragma once

#include <stddef.h>

#include "core/cause.h"

#define CAUSE_MAP_MAX 64

struct cause_map {
	size_t count;
	enum cause of[CAUSE_MAP_MAX]; /* By the file's number for it. */
};

/* A cause that this version lacks is CAUSE_UNATTRIBUTED. The first such is logged. */
enum cause cause_from_file(const char *name);
/* `names` has CAUSE_NAME_BYTES for each, whatever its bytes. The map is empty if there are more than CAUSE_MAP_MAX. */
struct cause_map cause_map_from_names(const void *names, size_t count);
/* For the files of format 1, which hold no names. */
struct cause_map cause_map_of_format_1(void);
