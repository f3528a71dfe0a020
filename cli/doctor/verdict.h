/* The doctor's lines on stdout. Their text is made plain, so arguments may be untrusted. */
#pragma once

#include "base/text.h"

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE, /* Something optional is missing, or something may surprise. */
	VERDICT_BROKEN,
};

enum package {
	PACKAGE_LOADER,
	PACKAGE_DRIVER,
	PACKAGE_WAYLAND,
	PACKAGE_XKBCOMMON,
	PACKAGE_LIBDW,
	PACKAGE_NVML,
	PACKAGE_COUNT,
};

PRINTF_LIKE(3) void verdict_print(enum verdict verdict, const char *topic, const char *format, ...);
/* Adds a line to the last verdict. */
PRINTF_LIKE(1) void verdict_print_detail(const char *format, ...);
/* Prints a shell command that fixes the problem. It is never wrapped. */
PRINTF_LIKE(1) void verdict_print_fix(const char *format, ...);
/* Prints the command that installs a package. If the package manager is unknown, prints Debian's name for it. */
void verdict_print_install(enum package package, bool is_32_bit_on_64);
unsigned verdict_broken_count(void);
