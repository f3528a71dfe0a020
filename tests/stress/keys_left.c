/* keys_left PID KEYCODE...: prints how many of XInput's raw events for those keys are in a process's memory, freed or
 * not. The allocator overwrites the first 16 bytes of a freed block, so an event is recognised by its next 16. */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CANNOT_LOOK 77
#define XTEST_KEYBOARD 5

struct event_end {
	uint32_t keycode;
	uint16_t device, valuator_words;
	uint32_t flags, padding;
};

static char is_wanted[256];

static unsigned count_in(int memory, unsigned long start, unsigned long end)
{
	static char bytes[1 << 20];
	unsigned count = 0;

	for (; start < end; start += sizeof(bytes)) {
		ssize_t length = pread(memory, bytes, end - start < sizeof(bytes) ? end - start : sizeof(bytes), (off_t)start);

		for (ssize_t at = 0; at + (ssize_t)sizeof(struct event_end) <= length; at += sizeof(uint32_t)) {
			struct event_end event;

			memcpy(&event, bytes + at, sizeof(event));
			count += event.device == XTEST_KEYBOARD && event.valuator_words == 2 && event.keycode < sizeof(is_wanted) &&
			         is_wanted[event.keycode] && !event.flags && !event.padding;
		}
	}
	return count;
}

int main(int argc, char **argv)
{
	char line[8192];
	unsigned count = 0;

	if (argc < 3 || chdir("/proc") != 0 || chdir(argv[1]) != 0)
		errx(2, "usage: keys_left PID KEYCODE...");
	for (int i = 2; i < argc; i++)
		is_wanted[(uint8_t)strtol(argv[i], NULL, 10)] = 1;

	int memory = open("mem", O_RDONLY | O_CLOEXEC);
	FILE *maps = fopen("maps", "re");

	if (memory < 0 || !maps)
		err(CANNOT_LOOK, "cannot read the process's memory");
	while (fgets(line, sizeof(line), maps)) {
		char *rest;
		unsigned long start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);

		if (strncmp(rest, " rw-p", strlen(" rw-p")) == 0)
			count += count_in(memory, start, end);
	}
	fclose(maps);
	printf("%u\n", count);
	return 0;
}
