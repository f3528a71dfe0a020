/* Closes every descriptor that it did not open, and stderr, and puts files of its own at those numbers. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/game/unruly/unruly.h"

#define FILES 48
#define CONTENTS "a saved game"
#define EXPORTED __attribute__((visibility("default")))

static int real_stderr = -1;
static struct {
	int descriptor;
	ino_t inode;
} files[FILES];
static atomic_uint layer_opens;
static bool is_the_drivers[FIRST_KEPT_DESCRIPTOR];

static _Noreturn void give_up(const char *what, const char *which)
{
	dprintf(real_stderr, "unruly: %s: %s\n", what, which);
	_exit(EXIT_FAILURE);
}

/* A file that is open for a moment is seldom seen in the descriptor table, so each open by a layer's own thread is
 * checked. */
static int open_checked(const void *caller, int folder, const char *path, int flags, va_list arguments)
{
	/* The callers start the list. NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
	mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
	char thread[16] = "";
	Dl_info module;

	prctl(PR_GET_NAME, thread);
	if (real_stderr >= 0 && strstr(thread, "culprit-") && dladdr(caller, &module) &&
	    strstr(module.dli_fname, "VkLayer_culprit")) {
		layer_opens++;
		if (fcntl(real_stderr, F_GETFD) >= 0)
			give_up("a layer's thread opened a file among the game's descriptors", path);
	}
	return (int)syscall(SYS_openat, folder, path, flags | O_LARGEFILE, mode);
}

/* The C library's names for the parameters are reserved ones.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED int open64(const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);

	int descriptor = open_checked(__builtin_return_address(0), AT_FDCWD, path, flags, arguments);

	va_end(arguments);
	return descriptor;
}

EXPORTED int openat64(int folder, const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);

	int descriptor = open_checked(__builtin_return_address(0), folder, path, flags, arguments);

	va_end(arguments);
	return descriptor;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Makes close_range fail, for this thread and the threads that it creates. */
static void lose_close_range(void)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_close_range, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ COUNT_OF(steps), steps }) != 0)
		kit_exit(KIT_EXIT_UNSUPPORTED, "this kernel cannot be made to lack close_range: %m");
}

static void *unshare_table(void *works)
{
	*(bool *)works = syscall(SYS_unshare, CLONE_FILES) == 0 || syscall(SYS_close_range, ~0U, ~0U, 0) == 0;
	return NULL;
}

/* Finds the driver's own descriptors, which no game could close and survive. */
static void find_the_drivers(void)
{
	for (int descriptor = STDERR_FILENO + 1; descriptor < FIRST_KEPT_DESCRIPTOR; descriptor++) {
		char path[32], target[256] = "";

		snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
		is_the_drivers[descriptor] =
			readlink(path, target, sizeof(target) - 1) > 0 && (strstr(target, "/dev/") || strstr(target, " (deleted)"));
	}
}

static void close_all(void)
{
	int connection = stage.window->connection ? xcb_get_file_descriptor(stage.window->connection) : -1;

	/* The validation layer reports on stdout. */
	for (int descriptor = 0; descriptor < FIRST_KEPT_DESCRIPTOR; descriptor++)
		if (descriptor != STDOUT_FILENO && descriptor != connection && !is_the_drivers[descriptor])
			close(descriptor);
}

static void reuse_all(void)
{
	close_all();
	for (size_t i = 0; i < FILES; i++) {
		struct stat status;

		files[i].descriptor = memfd_create("save", 0);
		if (pwrite(files[i].descriptor, CONTENTS, sizeof(CONTENTS), 0) < 0 || fstat(files[i].descriptor, &status) != 0)
			give_up("cannot make a file", strerror(errno));
		files[i].inode = status.st_ino;
	}
}

static void check_files(void)
{
	for (size_t i = 0; i < FILES && files[i].inode; i++) {
		char contents[256] = "";
		struct stat status;

		if (fstat(files[i].descriptor, &status) != 0 || status.st_ino != files[i].inode)
			give_up("a file of the game's was closed", "it is gone");
		if (pread(files[i].descriptor, contents, sizeof(contents) - 1, 0) != sizeof(CONTENTS) ||
		    strcmp(contents, CONTENTS) != 0)
			give_up("a file of the game's was written to",
			        contents + (strcmp(contents, CONTENTS) ? 0 : sizeof(CONTENTS)));
		if (lseek(files[i].descriptor, 0, SEEK_CUR) != 0)
			give_up("a file of the game's was read", "its offset has moved");
	}
}

void prepare_descriptors(void)
{
	bool can_unshare = false;

	if (has_word("old-kernel"))
		lose_close_range();
	pthread_join(start_thread(unshare_table, &can_unshare), NULL);
	if (!can_unshare)
		kit_exit(KIT_EXIT_UNSUPPORTED, "a thread cannot have descriptors of its own here");
	find_the_drivers();
	real_stderr = keep(dup(STDERR_FILENO));
	if (has_word("early"))
		reuse_all();
	if (has_word("no-stderr"))
		close(STDERR_FILENO);
}

void act_descriptors(void)
{
	unsigned done = 0;

	for (; done < stage.count || !has_cue("enough"); done++) {
		check_files();
		reuse_all();
		if (done == 0)
			give_cue("begun", 0);
		present(1 + draw_below(3));
	}
	check_files();
	close_all();
	dup2(real_stderr, STDERR_FILENO);
	if (!layer_opens)
		give_up("nothing was checked", "no layer's thread was seen to open a file");
	give_cue("rounds", done);
}
