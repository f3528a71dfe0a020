/* Preloaded into a game, it follows descriptors as Mesa's drm-shim does, and says on stderr whenever it is misled:
 *
 * - by a call from a thread whose descriptor numbers are not the game's;
 * - by a descriptor that it saw arrive over a socket, and that was closed without its knowledge.
 *
 * At exit it says how many calls and received descriptors it has seen. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

/* A thread with a table of its own has no descriptor this high. */
#define MARKER 900
#define ARGUMENTS long a, long b, long c, long d, long e, long f

typedef long function(ARGUMENTS);

static function *real_syscall;
static atomic_uint calls, received_count;
static atomic_bool is_received[MARKER];

static long raw(long number, long first, long second, long third)
{
	int errno_before = errno;
	long result = real_syscall(number, first, second, third, 0, 0);

	errno = errno_before;
	return result;
}

__attribute__((constructor)) static void place_marker(void)
{
	real_syscall = (function *)dlsym(RTLD_NEXT, "syscall");
	raw(SYS_dup3, 2, MARKER, O_CLOEXEC);
}

static void check_caller(const char *name)
{
	char thread[16] = "";

	calls++;
	if (!real_syscall || raw(SYS_fcntl, MARKER, F_GETFD, 0) >= 0)
		return;
	prctl(PR_GET_NAME, thread);
	dprintf(2, "tracker: misled by %s on %s\n", name, thread);
}

static void note_received(struct msghdr *message)
{
	for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
		for (size_t at = 0; part->cmsg_type == SCM_RIGHTS && CMSG_LEN(at) < part->cmsg_len; at += sizeof(int)) {
			int descriptor;

			memcpy(&descriptor, CMSG_DATA(part) + at, sizeof(descriptor));
			received_count++;
			if (descriptor < MARKER && atomic_exchange(&is_received[descriptor], true))
				dprintf(2, "tracker: misled by an unseen close of %d\n", descriptor);
		}
	}
}

static long forward(const char *name, function *next, ARGUMENTS)
{
	check_caller(name);
	if (strcmp(name, "close") == 0 && (unsigned)a < MARKER)
		is_received[(unsigned)a] = false;

	long result = next(a, b, c, d, e, f);

	if (strcmp(name, "recvmsg") == 0 && result > 0)
		note_received((struct msghdr *)b); /* NOLINT(performance-no-int-to-ptr) */
	return result;
}

__attribute__((destructor)) static void sum_up(void)
{
	for (int descriptor = 0; descriptor < MARKER; descriptor++)
		if (is_received[descriptor] && raw(SYS_fcntl, descriptor, F_GETFD, 0) < 0)
			dprintf(2, "tracker: misled by an unseen close of %d\n", descriptor);
	dprintf(2, "tracker: {\"calls\":%u,\"received\":%u}\n", calls, received_count);
}

/* Each of these takes six words at most, so one signature serves for all. */
#define TRACK(name) \
	__attribute__((visibility("default"))) long track_##name(ARGUMENTS) __asm__(#name); \
	long track_##name(ARGUMENTS) \
	{ \
		static function *_Atomic next; \
\
		if (!next) \
			next = (function *)dlsym(RTLD_NEXT, #name); \
		return forward(#name, next, a, b, c, d, e, f); \
	}

/* clang-format off */
TRACK(open) TRACK(open64) TRACK(__open_2) TRACK(__open64_2) TRACK(openat) TRACK(openat64) TRACK(close) TRACK(dup)
TRACK(dup2) TRACK(dup3) TRACK(fcntl) TRACK(fcntl64) TRACK(ioctl) TRACK(mmap) TRACK(mmap64) TRACK(fstat) TRACK(fstat64)
TRACK(fstatat64) TRACK(statx) TRACK(readlink) TRACK(readlinkat) TRACK(read) TRACK(pread64) TRACK(write) TRACK(writev)
TRACK(pwrite64) TRACK(lseek64) TRACK(ftruncate64) TRACK(flock) TRACK(poll) TRACK(fopen) TRACK(fopen64) TRACK(fdopen)
TRACK(fclose) TRACK(opendir) TRACK(fdopendir) TRACK(readdir64) TRACK(closedir) TRACK(socket) TRACK(connect) TRACK(bind)
TRACK(accept4) TRACK(send) TRACK(sendmsg) TRACK(recv) TRACK(recvmsg) TRACK(pipe2) TRACK(eventfd)
	/* clang-format on */
