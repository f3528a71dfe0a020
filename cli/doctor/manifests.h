/* Culprit's manifests, looked for where the Vulkan loader looks. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define MANIFESTS_MAX 16

struct manifest {
	char path[PATH_MAX];
	char library[PATH_MAX];
	char fault[256]; /* What is wrong, to follow the manifest's path; empty if nothing is seen to be. */
};

struct manifests {
	struct manifest at[MANIFESTS_MAX]; /* In the order of the search, each file once. */
	size_t count;
};

/* Those of the layer for that word size. `kind` is "implicit" or "explicit". */
void manifests_find(struct manifests *found, const char *kind, int bits);
/* The same in one folder such as /usr/share, whether the loader looks there or not. */
void manifests_find_in(struct manifests *found, const char *share, const char *kind, int bits);
