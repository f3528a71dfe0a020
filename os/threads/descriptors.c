#include "os/threads/descriptors.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/read_start.h"
#include "base/text.h"
#include "os/threads/proc_text.h"
#include "os/threads/tasks.h"

/* Checking one descriptor costs about 10 µs. */
#define DESCRIPTORS_TRIED_MAX 256

struct search {
	int32_t tid;
	bool for_writing;
	size_t tried;
	struct open_files found;
};

struct proc_path {
	char text[64];
};

static struct proc_path path_of(int32_t tid, const char *folder, int descriptor)
{
	struct proc_path path = { "" };
	struct text text = TEXT_ON(path.text);

	text_format(&text, "/proc/self/task/%d/%s", tid, folder);
	if (descriptor >= 0)
		text_format(&text, "/%d", descriptor);
	return path;
}

static bool is_on_disk(const char *link, const char *target)
{
	struct statx status;

	if (target[0] != '/' || text_starts_with(target, "/memfd:") || text_starts_with(target, "/proc/") ||
	    text_starts_with(target, "/sys/"))
		return false;
	/* A network file system must not be queried, since it may be what the game is stuck on. */
	return statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0
	           ? !text_starts_with(target, "/dev/")
	           : S_ISREG(status.stx_mode) || S_ISBLK(status.stx_mode) || S_ISDIR(status.stx_mode);
}

enum descriptor_kind descriptor_identify(int32_t tid, int descriptor, char *path, size_t capacity)
{
	struct proc_path link = path_of(tid, "fd", descriptor);
	char target[PATH_MAX];
	ssize_t length = readlink(link.text, target, sizeof(target) - 1);

	if (length < 0)
		return DESCRIPTOR_CLOSED;
	target[length] = '\0';
	if (!is_on_disk(link.text, target)) {
		if (strstr(target, "eventfd") || strstr(target, "ntsync"))
			return DESCRIPTOR_EVENT;
		if (text_starts_with(target, "socket:"))
			return DESCRIPTOR_SOCKET;
		return strstr(target, "timerfd") ? DESCRIPTOR_TIMER : DESCRIPTOR_OTHER;
	}

	struct text text = text_on(path, capacity);
	const char *kept = target;

	if ((size_t)length >= capacity) {
		const char *end = target + length - (capacity - sizeof("..."));

		kept = strchr(end, '/') ? strchr(end, '/') : end;
		text_add(&text, "...");
	}
	text_add_plain(&text, kept);
	return DESCRIPTOR_FILE;
}

bool descriptor_is_display(int descriptor)
{
	/* The last byte stays 0. */
	struct sockaddr_un peer = { 0 };
	socklen_t length = sizeof(peer) - 1;
	int process = (int)syscall(SYS_pidfd_open, getpid(), 0);
	int copy = process < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
	bool is_local = copy >= 0 && getpeername(copy, &peer, &length) == 0 && peer.sun_family == AF_UNIX;
	/* An abstract address begins with a zero byte. */
	const char *path = peer.sun_path + !peer.sun_path[0];

	if (copy >= 0)
		close(copy);
	if (process >= 0)
		close(process);
	return is_local && (strstr(path, "/.X11-unix/X") || strstr(path, "/wayland-") || strstr(path, "/gamescope-"));
}

static bool note_if_file(void *context, int32_t descriptor)
{
	struct search *search = context;
	struct open_file file = { .descriptor = descriptor };
	char text[128];

	search->found.incomplete = ++search->tried > DESCRIPTORS_TRIED_MAX || search->found.count == DESCRIPTORS_NOTED_MAX;
	if (search->found.incomplete || descriptor_identify(search->tid, descriptor, text, sizeof(text)) != DESCRIPTOR_FILE)
		return !search->found.incomplete;

	read_start(path_of(search->tid, "fdinfo", descriptor).text, 0, text, sizeof(text));

	const char *flags_text = strstr(text, "flags:");
	long flags = flags_text ? strtol(flags_text + strlen("flags:"), NULL, 8) : O_DIRECTORY;

	if (!(flags & O_DIRECTORY) && (flags & O_ACCMODE) != (search->for_writing ? O_RDONLY : O_WRONLY) &&
	    proc_parse_labelled(text, "pos:", &file.position))
		search->found.files[search->found.count++] = file;
	return true;
}

static bool has_moved(const struct open_files *last, const struct open_file *file)
{
	for (size_t i = 0; i < last->count; i++)
		if (last->files[i].descriptor == file->descriptor)
			return last->files[i].position != file->position;
	return false;
}

int descriptor_in_use(int32_t tid, bool for_writing, struct open_files *last)
{
	struct search search = { .tid = tid, .for_writing = for_writing };
	size_t moved = 0;
	int descriptor = -1;

	tasks_list(path_of(tid, "fd", -1).text, note_if_file, &search);
	for (size_t i = 0; i < search.found.count; i++) {
		if (has_moved(last, &search.found.files[i])) {
			descriptor = search.found.files[i].descriptor;
			moved++;
		}
	}
	*last = search.found;
	if (search.found.count == 1 && !search.found.incomplete)
		return search.found.files[0].descriptor;
	return moved == 1 ? descriptor : -1;
}
