#include "os/threads/blocked.h"

#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "os/threads/descriptors.h"

#define MUTEX_CONTENDED 2
#define FUTEX_LOCK_PI_2 13
/* A Windows wait has up to 64 objects, and Wine adds one. */
#define POLLED_MAX 65
/* The length of the C library's syscall(), with room to spare. */
#define SYSCALL_FUNCTION_BYTES 80
/* On i386 every call is made from the same place in the vDSO. */
#ifdef __i386__
#define CALLER_IS_KNOWN false
#else
#define CALLER_IS_KNOWN true
#endif

enum call_class {
	ON_ANOTHER_PROCESS, /* Also whatever is not listed. */
	ON_ANOTHER_THREAD,
	ON_FUTEX,
	ON_DESCRIPTOR, /* The first argument, as for the next three. */
	ON_READ,
	ON_WRITE,
	ON_SYNC,
	ON_PATH,    /* The first argument. */
	ON_PATH_AT, /* The second. */
	ON_FILES,
	ON_FILES_OR_DEVICES,
	ON_MAPPING,
	ON_SLEEP,
	ON_CLOCK_SLEEP,
	ON_SELECT,
	ON_POLL,
	ON_PPOLL,
};

/* The `_time64` calls of 32-bit programs take a time of two 64-bit numbers, and all others one of two longs. */
static const struct {
	short number;
	uint8_t class;
	bool wide_time;
} classes[] = {
#define CLASS(name, class) \
	{ \
		SYS_##name, class, false \
	}
	CLASS(futex, ON_FUTEX),
	CLASS(read, ON_READ),
	CLASS(clock_nanosleep, ON_CLOCK_SLEEP),
	CLASS(nanosleep, ON_SLEEP),
	CLASS(pselect6, ON_SELECT),
	CLASS(ppoll, ON_PPOLL),
	CLASS(readv, ON_READ),
	CLASS(pread64, ON_READ),
	CLASS(preadv, ON_READ),
	CLASS(preadv2, ON_READ),
	CLASS(write, ON_WRITE),
	CLASS(writev, ON_WRITE),
	CLASS(pwrite64, ON_WRITE),
	CLASS(pwritev, ON_WRITE),
	CLASS(pwritev2, ON_WRITE),
	CLASS(ioctl, ON_DESCRIPTOR),
	CLASS(readahead, ON_DESCRIPTOR),
	CLASS(ftruncate, ON_DESCRIPTOR),
	CLASS(fallocate, ON_DESCRIPTOR),
	CLASS(copy_file_range, ON_DESCRIPTOR),
	CLASS(sendfile, ON_DESCRIPTOR),
	CLASS(fstat, ON_DESCRIPTOR),
	CLASS(fstatfs, ON_DESCRIPTOR),
	CLASS(fgetxattr, ON_DESCRIPTOR),
	CLASS(fsetxattr, ON_DESCRIPTOR),
	CLASS(flistxattr, ON_DESCRIPTOR),
	CLASS(fsync, ON_SYNC),
	CLASS(fdatasync, ON_SYNC),
	CLASS(syncfs, ON_SYNC),
	CLASS(openat, ON_PATH_AT),
	CLASS(statx, ON_PATH_AT),
	CLASS(faccessat, ON_PATH_AT),
	CLASS(mkdirat, ON_PATH_AT),
	CLASS(unlinkat, ON_PATH_AT),
	CLASS(renameat2, ON_PATH_AT),
	CLASS(readlinkat, ON_PATH_AT),
	CLASS(linkat, ON_PATH_AT),
	CLASS(fchmodat, ON_PATH_AT),
	CLASS(statfs, ON_PATH),
	CLASS(truncate, ON_PATH),
	CLASS(getxattr, ON_PATH),
	CLASS(lgetxattr, ON_PATH),
	CLASS(setxattr, ON_PATH),
	CLASS(listxattr, ON_PATH),
	CLASS(getdents64, ON_FILES),
	CLASS(utimensat, ON_FILES),
	CLASS(close, ON_FILES_OR_DEVICES),
	CLASS(sync, ON_FILES),
	CLASS(msync, ON_FILES),
	CLASS(io_submit, ON_FILES),
	CLASS(io_getevents, ON_FILES),
	CLASS(io_pgetevents, ON_FILES),
	CLASS(io_uring_enter, ON_FILES_OR_DEVICES),
	CLASS(munmap, ON_MAPPING),
	CLASS(mremap, ON_MAPPING),
	CLASS(mprotect, ON_MAPPING),
	CLASS(madvise, ON_MAPPING),
	CLASS(mlock, ON_MAPPING),
	CLASS(brk, ON_MAPPING),
	/* These have one number on every architecture, and older headers lack their names. */
	{ 437, ON_PATH_AT, false },        /* openat2 */
	{ 439, ON_PATH_AT, false },        /* faccessat2 */
	{ 449, ON_ANOTHER_THREAD, false }, /* futex_waitv */
#ifdef SYS_renameat
	CLASS(renameat, ON_PATH_AT),
#endif
#ifdef SYS_open
	CLASS(poll, ON_POLL),
	CLASS(open, ON_PATH),
	CLASS(stat, ON_PATH),
	CLASS(lstat, ON_PATH),
	CLASS(access, ON_PATH),
	CLASS(mkdir, ON_PATH),
	CLASS(unlink, ON_PATH),
	CLASS(rename, ON_PATH),
	CLASS(rmdir, ON_PATH),
	CLASS(readlink, ON_PATH),
	CLASS(creat, ON_PATH),
	CLASS(chmod, ON_PATH),
	CLASS(sync_file_range, ON_SYNC),
#endif
#ifdef SYS_mmap2
	CLASS(mmap2, ON_MAPPING),
	CLASS(fstatat64, ON_PATH_AT),
	CLASS(stat64, ON_PATH),
	CLASS(lstat64, ON_PATH),
	CLASS(statfs64, ON_PATH),
	CLASS(truncate64, ON_PATH),
	CLASS(fstat64, ON_DESCRIPTOR),
	CLASS(fstatfs64, ON_DESCRIPTOR),
	CLASS(ftruncate64, ON_DESCRIPTOR),
	CLASS(sendfile64, ON_DESCRIPTOR),
#ifdef SYS_fadvise64_64
	CLASS(fadvise64_64, ON_DESCRIPTOR),
#endif
	CLASS(_newselect, ON_SELECT),
	{ SYS_futex_time64, ON_FUTEX, true },
	{ SYS_clock_nanosleep_time64, ON_CLOCK_SLEEP, true },
	{ SYS_pselect6_time64, ON_SELECT, true },
	{ SYS_ppoll_time64, ON_PPOLL, true },
#else
	CLASS(mmap, ON_MAPPING),
	CLASS(newfstatat, ON_PATH_AT),
	CLASS(fadvise64, ON_DESCRIPTOR),
#ifdef SYS_select
	CLASS(select, ON_SELECT),
#endif
#endif
#undef CLASS
};

/* 0 if it cannot be read. */
static int64_t peek_time_ns(const struct tasks *tasks, uintptr_t address, bool wide)
{
	int64_t wide_time[2];
	long time[2];

	if (wide && tasks_peek(tasks, address, wide_time, sizeof(wide_time)) == sizeof(wide_time))
		return MIN(wide_time[0], UINT32_MAX) * NS_PER_S + (int32_t)wide_time[1];
	if (!wide && tasks_peek(tasks, address, time, sizeof(time)) == sizeof(time))
		return CLAMP((int64_t)time[0], 0, UINT32_MAX) * NS_PER_S + CLAMP(time[1], 0, NS_PER_S);
	return 0;
}

static void note_sleep(struct wait_state *where, int64_t ns)
{
	where->activity = CAUSE_SLEEP;
	where->sleep_ns = MAX(ns, 0);
}

static bool is_our_thread(int32_t tid)
{
	return tid > 0 && syscall(SYS_tgkill, getpid(), tid, 0) == 0;
}

/* The C library's mutex waits for its word to stop being 2, and records its owner beside it. Condition variables,
 * semaphores and others' futexes may wait on a 2 as well, but with a bit set or through syscall(). */
static void explain_futex(const struct tasks *tasks, int32_t tid, const struct syscall_state *state,
                          struct wait_state *where)
{
	int command = (int)state->arguments[1] & FUTEX_CMD_MASK;
	bool inherits_priority = command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI_2;
	bool in_library = state->code - (uintptr_t)syscall >= SYSCALL_FUNCTION_BYTES;
	pthread_mutex_t mutex = { 0 };

	where->activity = CAUSE_HANDOFF;
	if (!inherits_priority && ((uint32_t)state->arguments[2] != MUTEX_CONTENDED || !in_library))
		return;
	tasks_peek(tasks, state->arguments[0], &mutex, sizeof(mutex));

	int32_t owner = inherits_priority ? mutex.__data.__lock & FUTEX_TID_MASK : mutex.__data.__owner;

	if (owner != tid && is_our_thread(owner))
		where->holder = owner;
	if (inherits_priority || (command == FUTEX_WAIT && CALLER_IS_KNOWN) ||
	    (where->holder && mutex.__data.__lock == MUTEX_CONTENDED))
		where->activity = CAUSE_LOCK;
	else
		where->holder = 0;
}

static void explain_descriptor(int32_t tid, const struct syscall_state *state, struct known_wait *known,
                               struct wait_state *where)
{
	static const int activities[] = {
		[DESCRIPTOR_FILE] = CAUSE_FILE,
		[DESCRIPTOR_EVENT] = CAUSE_HANDOFF,
		[DESCRIPTOR_TIMER] = CAUSE_SLEEP,
		[DESCRIPTOR_OTHER] = ACTIVITY_OUTSIDE_WAIT,
		[DESCRIPTOR_SOCKET] = ACTIVITY_OUTSIDE_WAIT,
		[DESCRIPTOR_CLOSED] = CAUSE_CPU,
	};

	if (known->descriptors == state->arguments[0] && known->stack == state->stack) {
		where->activity = known->activity;
		return;
	}
	where->activity = activities[descriptor_identify(tid, (int)state->arguments[0], where->file, sizeof(where->file))];
	/* A file's descriptor is soon another file's. */
	if (where->activity != CAUSE_FILE && where->activity != CAUSE_CPU)
		*known = (struct known_wait){ state->arguments[0], state->stack, where->activity };
}

/* Wine's esync waits for the game's own events and mutexes with a poll of their eventfds. */
static int explain_poll(const struct tasks *tasks, int32_t tid, const struct syscall_state *state,
                        struct known_wait *known)
{
	struct pollfd polled[POLLED_MAX];
	size_t count = (unsigned)state->arguments[1], size_bytes = count * sizeof(*polled);
	int activity = CAUSE_HANDOFF;
	uintptr_t hash = UINTPTR_MAX;
	char path[THREAD_SAMPLE_FILE_BYTES];

	if (count > POLLED_MAX || tasks_peek(tasks, state->arguments[0], polled, size_bytes) != size_bytes)
		return ACTIVITY_OUTSIDE_WAIT;
	for (size_t i = 0; i < count; i++)
		hash = hash * 65599 + (unsigned)polled[i].fd;
	if (known->descriptors == hash && known->stack == state->stack)
		return known->activity;
	for (size_t i = 0; i < count && activity != ACTIVITY_INPUT_WAIT; i++) {
		/* A negative descriptor is an entry that is not in use. */
		enum descriptor_kind kind =
			polled[i].fd < 0 ? DESCRIPTOR_EVENT : descriptor_identify(tid, polled[i].fd, path, sizeof(path));

		if (kind == DESCRIPTOR_SOCKET && !(polled[i].events & POLLOUT) && descriptor_is_display(polled[i].fd))
			activity = ACTIVITY_INPUT_WAIT;
		else if (kind != DESCRIPTOR_EVENT)
			activity = ACTIVITY_OUTSIDE_WAIT;
	}
	*known = (struct known_wait){ hash, state->stack, activity };
	return known->activity;
}

static void explain_path(const struct tasks *tasks, uintptr_t address, struct wait_state *where)
{
	char path[THREAD_SAMPLE_FILE_BYTES];

	path[tasks_peek(tasks, address, path, sizeof(path) - 1)] = '\0';
	if (descriptor_path_is_kernels(path))
		return;
	TEXT_COPY_PLAIN(where->file, path);
	where->activity = CAUSE_FILE;
}

/* A fault that blocks waits for a mapped file, for swap, or for the address space. */
static int explain_fault(struct tasks *tasks, int32_t tid, struct blocked_call *call)
{
	static const char *const paging_places[] = { "swap", "rwsem", "lock_mm", "vma", "reclaim", "userfault", "migrat" };
	const char *place = tasks_read(tasks, tid, TASK_WCHAN, false);

	if (place && (strstr(place, "signal") || strstr(place, "ptrace")))
		return CAUSE_UNATTRIBUTED;
	for (size_t i = 0; place && i < COUNT_OF(paging_places); i++)
		if (strstr(place, paging_places[i]))
			return CAUSE_PAGING;
	/* Files and swap mostly end in the same wait for a page. */
	call->may_be_swap = !place || !strstr(place, "filemap");
	return CAUSE_FILE;
}

struct blocked_call blocked_explain(struct tasks *tasks, int32_t tid, const struct syscall_state *state,
                                    struct known_wait *known, struct wait_state *where)
{
	const uintptr_t *arguments = state->arguments;
	struct blocked_call call = { 0 };
	size_t at = 0;

	where->activity = ACTIVITY_OUTSIDE_WAIT;
	if (state->number < 0) {
		where->activity = state->number == SYSCALL_RUNNING ? CAUSE_CPU : explain_fault(tasks, tid, &call);
		return call;
	}
	while (at < COUNT_OF(classes) && classes[at].number != state->number)
		at++;

	enum call_class class = at < COUNT_OF(classes) ? classes[at].class : ON_ANOTHER_PROCESS;
	bool wide = at < COUNT_OF(classes) && classes[at].wide_time;

	switch (class) {
	case ON_ANOTHER_PROCESS:
		break;
	case ON_ANOTHER_THREAD:
		where->activity = CAUSE_HANDOFF;
		break;
	case ON_FUTEX:
		explain_futex(tasks, tid, state, where);
		break;
	case ON_DESCRIPTOR:
	case ON_READ:
	case ON_WRITE:
	case ON_SYNC:
		explain_descriptor(tid, state, known, where);
		where->syncing = class == ON_SYNC;
		call.transfer = (struct blocked_transfer){
			.reads_file = class == ON_READ && where->activity == CAUSE_FILE,
			.writes_file = class == ON_WRITE && where->activity == CAUSE_FILE,
			.asked_bytes =
				state->number == SYS_read && ACTIVITY_BIT(where->activity) & ACTIVITIES_HANDOFFS ? arguments[2] : 0,
		};
		break;
	case ON_PATH:
	case ON_PATH_AT:
		explain_path(tasks, arguments[class == ON_PATH_AT], where);
		break;
	case ON_FILES:
	case ON_FILES_OR_DEVICES:
		where->activity = CAUSE_FILE;
		call.may_be_device = class == ON_FILES_OR_DEVICES;
		break;
	case ON_MAPPING:
		where->activity = CAUSE_PAGING;
		break;
	case ON_SLEEP:
		note_sleep(where, peek_time_ns(tasks, arguments[0], wide));
		break;
	case ON_CLOCK_SLEEP:
		note_sleep(where, peek_time_ns(tasks, arguments[2], wide) -
		                      ((arguments[1] & TIMER_ABSTIME) ? clock_read_ns((clockid_t)arguments[0]) : 0));
		break;
	case ON_SELECT:
		/* With no descriptors these are sleeps, as Wine's Sleep is. */
		if (!(int)arguments[0])
			note_sleep(where, peek_time_ns(tasks, arguments[4], wide));
		break;
	case ON_POLL:
	case ON_PPOLL:
		if ((int)arguments[1])
			where->activity = explain_poll(tasks, tid, state, known);
		else
			note_sleep(where,
			           class == ON_POLL ? (int)arguments[2] * NS_PER_MS : peek_time_ns(tasks, arguments[2], wide));
		break;
	}
	return call;
}
