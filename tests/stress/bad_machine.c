/* Preloaded into a game, it makes the machine bad in the ways that no mount or limit can:
 *
 *   BAD_STALL=FILE    while that file exists, Culprit's writes and its making of folders do not return
 *   BAD_FILE=PATH     opening that file makes the file `hung`, and does not return
 *   BAD_THREADS=N     Culprit gets N threads, and no more
 *   BAD_DISPLAY=NAME  the game uses this X display, whatever DISPLAY says
 *
 * It also says on stderr when a thread of Culprit's opens a file with one of the game's descriptors. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xcb/xcb.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define CALLER __builtin_return_address(0)

static const char *stall_path, *hung_path, *display;
static _Atomic long threads_left = -1;

__attribute__((constructor)) static void read_variables(void)
{
	const char *threads = getenv("BAD_THREADS");

	stall_path = getenv("BAD_STALL");
	hung_path = getenv("BAD_FILE");
	display = getenv("BAD_DISPLAY");
	if (threads)
		threads_left = strtol(threads, NULL, 10);
}

static bool is_culprit(const void *code)
{
	Dl_info module;

	return dladdr(code, &module) && strstr(module.dli_fname, "libVkLayer_culprit");
}

static void stall(const void *caller)
{
	while (stall_path && access(stall_path, F_OK) == 0 && is_culprit(caller))
		usleep(20000);
}

/* A thread that has its own descriptor table has closed its stdout. */
static void watch_open(const void *caller, const char *path)
{
	struct stat own, game;

	if (gettid() != getpid() && is_culprit(caller) && fstat(STDOUT_FILENO, &own) == 0 &&
	    stat("/proc/self/fd/1", &game) == 0 && own.st_dev == game.st_dev && own.st_ino == game.st_ino)
		dprintf(STDERR_FILENO, "bad machine: %s took a descriptor of the game's\n", path);
}

/* The C library's headers have names of their own for the parameters.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int open(const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);

	/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it forgets va_start after its first file. */
	mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;

	va_end(arguments);
	if (hung_path && strcmp(path, hung_path) == 0 && creat("hung", 0600) >= 0)
		for (;;)
			pause();
	watch_open(CALLER, path);
	return NEXT(open64)(path, flags, mode);
}

EXPORTED int open64(const char *path, int flags, ...) __attribute__((alias("open")));

EXPORTED DIR *opendir(const char *path)
{
	watch_open(CALLER, path);
	return NEXT(opendir)(path);
}

EXPORTED int mkdirat(int folder, const char *name, mode_t mode)
{
	stall(CALLER);
	return NEXT(mkdirat)(folder, name, mode);
}

EXPORTED ssize_t pwrite64(int descriptor, const void *bytes, size_t count, off64_t offset)
{
	stall(CALLER);
	return NEXT(pwrite64)(descriptor, bytes, count, offset);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
	if (threads_left >= 0 && is_culprit(CALLER)) {
		if (threads_left == 0)
			return EAGAIN;
		threads_left--;
	}
	return NEXT(pthread_create)(thread, attributes, run, argument);
}

EXPORTED xcb_connection_t *xcb_connect(const char *name, int *screen)
{
	return NEXT(xcb_connect)(name ? name : display, screen);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
