/* The computer that a run was recorded on. Reads a few small files. */
#pragma once

#include <stdint.h>

#include "base/text.h"

#define MACHINE_TEXT_BYTES 128

/* Strings are plain UTF-8, and empty where unknown. */
struct machine {
	char os[MACHINE_TEXT_BYTES];
	char kernel[MACHINE_TEXT_BYTES];
	char cpu[MACHINE_TEXT_BYTES];
	char governor[MACHINE_TEXT_BYTES];
	uint64_t ram_bytes;
};

/* `root` is put before each path: empty for the running system. */
void machine_describe(struct machine *machine, const char *root);
