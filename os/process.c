#include "os/process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/read_start.h"
#include "base/text.h"
#include "base/units.h"

static const char *after_last(const char *path, char separator)
{
	const char *last = strrchr(path, separator);

	return last ? last + 1 : path;
}

static bool ends_in_exe(const char *string)
{
	size_t length = strlen(string);

	if (length < 4)
		return false;

	const char *end = string + length - 4;

	return end[0] == '.' && strchr("eE", end[1]) && strchr("xX", end[2]) && strchr("eE", end[3]);
}

static bool is_wine(const char *name)
{
	static const char *const names[] = { "wine",           "wine32",           "wine64",
		                                 "wine-preloader", "wine32-preloader", "wine64-preloader" };

	return text_is_one_of(name, names, COUNT_OF(names));
}

/* A layer that is built for the host runs outside the emulation, and sees the emulator as the executable. */
static bool is_emulator(const char *name)
{
	static const char *const names[] = { "box64", "box86", "FEX", "FEXInterpreter", "FEXLoader" };

	return text_is_one_of(name, names, COUNT_OF(names));
}

static bool is_dynamic_loader(const char *name)
{
	return strcmp(name, "ld.so") == 0 || (text_starts_with(name, "ld-") && strstr(name, ".so"));
}

static const char *next_argument(const char *argument)
{
	return argument + strlen(argument) + 1;
}

/* Returns "./game" from a command line such as "ld.so --library-path lib ./game", or NULL if there is no program. */
static const char *loaded_program(const char *arguments, const char *end)
{
	static const char *const with_value[] = {
		"--library-path",         "--preload",          "--audit", "--argv0", "--inhibit-rpath",
		"--glibc-hwcaps-prepend", "--glibc-hwcaps-mask"
	};
	bool is_value = false;

	for (const char *argument = next_argument(arguments); argument < end; argument = next_argument(argument)) {
		if (!is_value && !text_starts_with(argument, "--"))
			return argument;
		is_value = !is_value && text_is_one_of(argument, with_value, COUNT_OF(with_value));
	}
	return NULL;
}

static bool is_windows_path(const char *path)
{
	return path[0] && path[1] == ':';
}

/* Returns the Windows program, or NULL. Once the program runs, Wine puts its path first, with or without ".exe". */
static const char *windows_program(const char *arguments, const char *end)
{
	if (is_windows_path(arguments))
		return arguments;
	for (const char *argument = arguments; argument < end; argument = next_argument(argument))
		if (ends_in_exe(argument))
			return argument;
	return NULL;
}

bool process_game_name_from(char *name, size_t capacity, const char *executable, const char *arguments,
                            size_t argument_bytes)
{
	static const char deleted[] = " (deleted)";
	const char *end = arguments + argument_bytes, *program;
	char base[PATH_MAX];

	/* A program that runs from a memfd has no meaningful path, so its first argument is used. */
	TEXT_COPY_PLAIN(base,
	                after_last(*executable && !text_starts_with(executable, "/memfd:") ? executable : arguments, '/'));
	if (strlen(base) > strlen(deleted) && strcmp(base + strlen(base) - strlen(deleted), deleted) == 0)
		base[strlen(base) - strlen(deleted)] = '\0';

	bool is_emulated = is_emulator(base);

	/* Emulators take themselves off the command line where the kernel lets them. */
	if (is_emulated && is_emulator(after_last(arguments, '/')) && next_argument(arguments) < end)
		arguments = next_argument(arguments);
	if (is_emulated)
		TEXT_COPY_PLAIN(base, after_last(arguments, '/'));
	program = is_dynamic_loader(base) ? loaded_program(arguments, end) : NULL;
	if (program)
		TEXT_COPY_PLAIN(base, after_last(program, '/'));

	bool is_under_wine = is_wine(base) || (is_emulated && is_windows_path(arguments));

	program = is_under_wine ? windows_program(arguments, end) : NULL;
	if (program)
		TEXT_COPY_PLAIN(base, after_last(after_last(program, '/'), '\\'));

	if (ends_in_exe(base))
		base[strlen(base) - 4] = '\0';
	text_copy_plain(name, capacity, base[strspn(base, ".")] ? base : "unknown");
	return is_under_wine;
}

bool process_game_name(char *name, size_t capacity)
{
	char executable[PATH_MAX], arguments[2 * PATH_MAX];
	ssize_t length = readlink("/proc/self/exe", executable, sizeof(executable) - 1);
	ssize_t argument_bytes = read_start("/proc/self/cmdline", 0, arguments, sizeof(arguments));

	executable[MAX(length, 0)] = '\0';
	return process_game_name_from(name, capacity, executable, arguments, MAX(argument_bytes, 0));
}

int64_t process_ram_bytes(void)
{
	char pages[128];

	read_start("/proc/self/statm", 0, pages, sizeof(pages));

	const char *resident = strchr(pages, ' ');

	return resident ? strtoll(resident, NULL, 10) * sysconf(_SC_PAGESIZE) : ABSENT;
}

bool process_is_wine(void)
{
	char name[16];

	return process_game_name(name, sizeof(name));
}
