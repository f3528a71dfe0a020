/* Turns inputs into files. The product's open, fopen and stat are redirected here, and treat the scratch folder as the
 * root. So a path that an input makes up reaches none of the machine's files, and a target can stand in for /proc. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

int real_open(const char *path, int flags, ...) __asm__("__real_open64");
int confined_open(const char *path, int flags, ...) __asm__("__wrap_open64");
FILE *real_fopen(const char *path, const char *mode) __asm__("__real_fopen64");
FILE *confined_fopen(const char *path, const char *mode) __asm__("__wrap_fopen64");
int real_stat(const char *path, struct stat *status) __asm__("__real_stat64");
int confined_stat(const char *path, struct stat *status) __asm__("__wrap_stat64");

static const char *confine(const char *path)
{
	static char scratch[PATH_MAX];

	CHECK(scratch[0] || getcwd(scratch, sizeof(scratch)));
	if (strstr(path, "../"))
		return "";
	/* The product checks the path to a shared folder step by step from the real root. */
	if (strcmp(path, "/") == 0 || strncmp(path, scratch, strlen(scratch)) == 0)
		return path;
	return path + strspn(path, "/");
}

int confined_open(const char *path, int flags, ...)
{
	return real_open(confine(path), flags, S_IRWXU);
}

FILE *confined_fopen(const char *path, const char *mode)
{
	return real_fopen(confine(path), mode);
}

int confined_stat(const char *path, struct stat *status)
{
	return real_stat(confine(path), status);
}

struct input next_piece(struct input *rest)
{
	char *end = memchr(rest->bytes, '\f', rest->size);
	struct input piece = { rest->bytes, end ? (size_t)(end - rest->bytes) : rest->size };
	size_t taken = piece.size + (end != NULL);

	piece.bytes[piece.size] = '\0';
	*rest = (struct input){ rest->bytes + taken, rest->size - taken };
	return piece;
}

static void make_folders(const char *path)
{
	char folder[PATH_MAX];

	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		snprintf(folder, sizeof(folder), "%.*s", (int)(slash - path), path);
		mkdir(folder, S_IRWXU);
	}
}

/* Avoids O_TRUNC, after which some file systems write the file to the disk when it is closed. */
void put_file(const char *path, struct input content)
{
	if (access(path, F_OK) != 0)
		make_folders(path);

	int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRWXU);

	CHECK(write(file, content.bytes, content.size) == (ssize_t)content.size);
	CHECK(ftruncate(file, (off_t)content.size) == 0);
	close(file);
}

void put_text(const char *path, const char *text)
{
	put_file(path, (struct input){ (char *)text, strlen(text) });
}

void put_link(const char *path, const char *target)
{
	make_folders(path);
	unlink(path);
	CHECK(symlink(target, path) == 0);
}
