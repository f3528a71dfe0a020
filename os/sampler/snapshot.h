/* A thread's registers and the top of its stack at one moment. It never leaves the process. */
#pragma once

#include <stddef.h>

#include "core/input/sample.h"

#define SNAPSHOT_REGISTERS 17
#define SNAPSHOT_STACK_BYTES 16384 /* The most that is copied. */

struct snapshot {
	struct sample sample; /* With no stack yet. */
	uintptr_t pc, sp;
	/* By their DWARF numbers. Of a blocked thread, only its system call's arguments are known. */
	uintptr_t registers[SNAPSHOT_REGISTERS];
	uint32_t known_registers;
	const unsigned char *stack; /* A copy, from `sp` upwards. */
	size_t stack_bytes;
};
