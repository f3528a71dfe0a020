/* Maps a file's causes to this version's. A file that refers to causes by number holds a copy of `cause_names`. */
#pragma once

#include <stddef.h>

#include "core/cause.h"

#define CAUSE_MAP_MAX 64

struct cause_map {
	size_t count;
	enum cause of[CAUSE_MAP_MAX]; /* Indexed by the file's number for the cause. */
};

/* Returns CAUSE_UNATTRIBUTED for a name that this version does not know. The first unknown name is logged. */
enum cause cause_from_file(const char *name);
/* Each name takes CAUSE_NAME_BYTES, and may be untrusted. The map is empty if `count` is over CAUSE_MAP_MAX. */
struct cause_map cause_map_from_names(const void *names, size_t count);
/* For the files of format 1, which hold no names. */
struct cause_map cause_map_of_format_1(void);
