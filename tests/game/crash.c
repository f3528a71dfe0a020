#include "tests/game/crash.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define EXIT_HANDLED 42

static void on_segfault(int number)
{
	static const char line[] = "game: its own handler ran\n";

	(void)number;
	_exit(write(STDERR_FILENO, line, sizeof(line) - 1) > 0 ? EXIT_HANDLED : EXIT_FAILURE);
}

static void recover(int number)
{
	(void)number;
}

void crash_at_frame(const struct options *options, unsigned number)
{
	if (options->handles_segfault && number == options->handler_frame)
		sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = options->recovers ? recover : on_segfault }, NULL);
	if (number == 0 || (number != options->abort_frame && number != options->segfault_frame))
		return;
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	if (number == options->abort_frame)
		abort();
	*(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}
