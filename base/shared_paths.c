#include "base/shared_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The errno for a refusal. Resolving a path never gives this one otherwise. */
#define REFUSED ENOTUNIQ
#define LINKS_MAX 40

/* Each component is opened relative to the last and checked by its descriptor, so it cannot be swapped meanwhile. */
struct walk {
	int at; /* -1 after a failure, whose reason is `error`. */
	int error;
	bool is_shared;
	int links;
	char rest[PATH_MAX];
};

static void move_to(struct walk *walk, int next)
{
	walk->error = next < 0 ? errno : 0;
	if (walk->at >= 0)
		close(walk->at);
	walk->at = next;
}

static void give_up(struct walk *walk, int error)
{
	errno = error;
	move_to(walk, -1);
}

/* Inserts a path before the components that remain to be resolved. */
static void prepend(struct walk *walk, const char *path, size_t length)
{
	size_t rest_bytes = strlen(walk->rest) + 1;

	if (length + rest_bytes > sizeof(walk->rest)) {
		give_up(walk, ENAMETOOLONG);
		return;
	}
	memmove(walk->rest + length, walk->rest, rest_bytes);
	memcpy(walk->rest, path, length);
	if (length > 0 && path[0] == '/')
		move_to(walk, open("/", O_PATH | O_CLOEXEC));
}

static void follow(struct walk *walk, int link, const char *name)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(link, "", target, sizeof(target));
	struct statfs system;

	if (length < 0 || ++walk->links > LINKS_MAX)
		give_up(walk, length < 0 ? errno : ELOOP);
	else if (fstatfs(link, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
		move_to(walk, openat(walk->at, name, O_PATH | O_CLOEXEC)); /* /dev/stdout's target may have no path. */
	else
		prepend(walk, target, length);
}

static int open_step(int folder, const char *name, bool makes_folders)
{
	/* An automount is triggered only if the component is opened with O_DIRECTORY. */
	int step = openat(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (step >= 0 || (errno == ENOENT && (!makes_folders || (mkdirat(folder, name, S_IRWXU) != 0 && errno != EEXIST))))
		return step;
	return openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

static void take_step(struct walk *walk, const char *name, bool makes_folders)
{
	struct stat status;

	walk->is_shared |= fstat(walk->at, &status) != 0 || status.st_mode & (S_IWGRP | S_IWOTH);

	int step = open_step(walk->at, name, makes_folders);

	if (step < 0 || fstat(step, &status) != 0) {
		give_up(walk, errno);
	} else if ((S_ISLNK(status.st_mode) || S_ISFIFO(status.st_mode)) && walk->is_shared && status.st_uid != geteuid() &&
	           status.st_uid != 0) {
		give_up(walk, REFUSED);
	} else if (S_ISLNK(status.st_mode)) {
		follow(walk, step, name);
	} else {
		move_to(walk, step);
		return;
	}
	if (step >= 0)
		close(step);
}

static int walk_along(const char *path, size_t length, bool makes_folders)
{
	struct walk walk = { .at = AT_FDCWD };

	prepend(&walk, path, length);
	if (walk.at == AT_FDCWD)
		move_to(&walk, open(".", O_PATH | O_CLOEXEC));
	while (walk.at >= 0) {
		char name[NAME_MAX + 1] = "";
		const char *start = walk.rest + strspn(walk.rest, "/");
		size_t name_length = strcspn(start, "/");

		if (name_length == 0)
			return walk.at;
		if (name_length > NAME_MAX) {
			give_up(&walk, ENAMETOOLONG);
			break;
		}
		memcpy(name, start, name_length);
		memmove(walk.rest, start + name_length, strlen(start + name_length) + 1);
		take_step(&walk, name, makes_folders);
	}
	errno = walk.error;
	return -1;
}

int shared_path_open(const char *path, bool makes_folders)
{
	return walk_along(path, strlen(path), makes_folders);
}

int shared_path_open_parent(const char *path, bool makes_folders)
{
	return walk_along(path, basename(path) - path, makes_folders);
}

bool shared_path_was_refused(int error)
{
	return error == REFUSED;
}

const char *shared_path_strerror(int error)
{
	return error == REFUSED ? "another user has put a link or a pipe in the path" : strerror(error);
}
