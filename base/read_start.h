/* Reads small files, such as those in /proc and /sys, with a single read. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Reads what fits and always adds a NUL. Returns the byte count, or -1 with errno set. `flags` are passed to open. */
static inline ssize_t read_start(const char *path, int flags, char *buffer, size_t capacity)
{
	int file = open(path, flags | O_RDONLY | O_NOCTTY | O_CLOEXEC);
	ssize_t count = file < 0 ? -1 : read(file, buffer, capacity - 1);
	int error = errno;

	if (file >= 0)
		close(file);
	buffer[count < 0 ? 0 : count] = '\0';
	errno = error;
	return count;
}
