#include "recording/write/system_info.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/read_start.h"

/* Strips the separator before a value, and the shell quotes and escapes that os-release may use. */
static char *bare_value(char *value)
{
	value += strspn(value, " \t:=");

	char quote = *value == '"' || *value == '\'' ? *value++ : '\0', *end = value;

	for (const char *byte = value; *byte && *byte != quote; byte++) {
		if (quote == '"' && *byte == '\\' && byte[1])
			byte++;
		*end++ = *byte;
	}
	*end = '\0';
	return value;
}

/* Reads the value on the first line that begins with `key`, within the file's first 4 KiB. Returns false if none
 * does. */
static bool read_value(char value[MACHINE_TEXT_BYTES], const char *root, const char *name, const char *key)
{
	char path_buffer[PATH_MAX], content[4096], *rest;

	TEXT_PRINT(path_buffer, "%s%s", root, name);
	read_start(path_buffer, O_NONBLOCK, content, sizeof(content));
	for (char *line = strtok_r(content, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
		if (text_starts_with(line, key)) {
			text_copy_plain(value, MACHINE_TEXT_BYTES, bare_value(line + strlen(key)));
			return true;
		}
	}
	return false;
}

void machine_describe(struct machine *machine, const char *root)
{
	/* In Steam's container and in Flatpak, /etc describes the runtime, and /run/host the real system. */
	static const char *const releases[] = {
		"/run/host/os-release", "/run/host/etc/os-release", "/run/host/usr/lib/os-release",
		"/etc/os-release",      "/usr/lib/os-release",
	};
	struct utsname names;
	struct sysinfo memory;

	*machine = (struct machine){ 0 };
	for (size_t i = 0; i < COUNT_OF(releases); i++)
		if (read_value(machine->os, root, releases[i], "PRETTY_NAME="))
			break;
	read_value(machine->cpu, root, "/proc/cpuinfo", "model name");
	read_value(machine->governor, root, "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "");
	if (uname(&names) == 0)
		TEXT_COPY_PLAIN(machine->kernel, names.release);
	if (sysinfo(&memory) == 0)
		machine->ram_bytes = (uint64_t)memory.totalram * memory.mem_unit;
}
