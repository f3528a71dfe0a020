/* Decides which call fails. A site is a function and the return addresses inside Culprit that lead to it, innermost
 * first: vkCreateFence:1a2b,3c4d. So a helper is a separate site for each feature that uses it. */
#include <dlfcn.h>
#include <err.h>
#include <execinfo.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"
#include "tests/mock/faults/faults.h"

#define FRAMES_MAX 48
/* The paths to an allocation are too many to tell all apart. */
#define ALLOCATION_FRAMES 3
#define SITE_BYTES (128 + 10 * FRAMES_MAX)

static uintptr_t library_start, library_bytes;
static const char *target, *span;
static unsigned failing_from;
static atomic_uint occurrences, lines;
static atomic_bool has_begun;

static int find_extent(struct dl_phdr_info *module, size_t info_bytes, void *path)
{
	if (strcmp(module->dlpi_name, path) != 0)
		return 0;
	library_start = module->dlpi_addr;
	for (size_t i = 0; i < module->dlpi_phnum; i++)
		if (module->dlpi_phdr[i].p_type == PT_LOAD)
			library_bytes = module->dlpi_phdr[i].p_vaddr + module->dlpi_phdr[i].p_memsz;
	return 1;
}

void faults_start(const char *library)
{
	const char *from = getenv("FAULT_FROM");
	void *frame;

	target = getenv("FAULT_SITE");
	span = getenv("FAULT_SPAN");
	span = span ? span : "once";
	failing_from = from ? strtoul(from, NULL, 10) : 1;
	/* The first call of backtrace loads the unwinder. */
	backtrace(&frame, 1);
	if (!dlopen(library, RTLD_LAZY) || !dl_iterate_phdr(find_extent, (void *)library))
		errx(EXIT_FAILURE, "cannot load %s", library);
}

bool faults_have_begun(void)
{
	return has_begun;
}

unsigned faults_lines(void)
{
	return lines;
}

static bool is_culprits(const void *address)
{
	return (uintptr_t)address - library_start < library_bytes;
}

EXPORTED ssize_t write(int fd, const void *buf, size_t n)
{
	ssize_t written = syscall(SYS_write, fd, buf, n);

	lines += fd == STDERR_FILENO && is_culprits(__builtin_return_address(0));
	return written;
}

static bool is_vulkans(const char *function)
{
	return strncmp(function, "vk", 2) == 0;
}

static void name_site(const char *function, char *site)
{
	void *frames[FRAMES_MAX];
	int count = backtrace(frames, FRAMES_MAX), length = sprintf(site, "%s", function);
	char separator = ':';

	for (int i = 0, room = is_vulkans(function) ? FRAMES_MAX : ALLOCATION_FRAMES; i < count && room; i++) {
		if (!is_culprits(frames[i]))
			continue;
		room--;
		/* The call is the instruction before the return address. */
		length += sprintf(site + length, "%c%zx", separator, (size_t)((uintptr_t)frames[i] - 1 - library_start));
		separator = ',';
	}
}

bool site_fails(const char *function, const void *caller)
{
	char site[SITE_BYTES];

	if (caller && !is_culprits(caller))
		return false;

	bool is_targets_function = target && strncmp(target, function, strlen(function)) == 0;

	if (target && has_begun && strcmp(span, "kind") == 0)
		return is_vulkans(target) ? is_targets_function : !is_vulkans(function);
	if (target && !is_targets_function)
		return false;
	name_site(function, site);
	if (!target) {
		dprintf(STDERR_FILENO, "site %s\n", site);
		return false;
	}

	unsigned occurrence = strcmp(site, target) == 0 ? ++occurrences : 0;

	if (occurrence < failing_from || (occurrence > failing_from && strcmp(span, "once") == 0))
		return false;
	dprintf(STDERR_FILENO, "injected\n");
	has_begun = true;
	return true;
}
