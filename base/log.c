#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quiet_write.h"
#include "base/ring.h"
#include "base/text.h"

static struct log_line storage[64];
static struct ring waiting = {
	.records = (unsigned char *)storage,
	.record_bytes = sizeof(storage[0]),
	.mask = COUNT_OF(storage) - 1,
};
static pthread_mutex_t producer_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*redirect)(const char *problem);
static _Atomic bool is_guest;
static struct stat first_stderr;
static _Atomic uint32_t lines;

/* A close-on-exec descriptor cannot have been inherited, so stderr was closed and another file has its number. */
bool log_has_stderr(void)
{
	struct stat now;

	return !is_guest || (fcntl(STDERR_FILENO, F_GETFD) == 0 && fstat(STDERR_FILENO, &now) == 0 &&
	                     now.st_dev == first_stderr.st_dev && now.st_ino == first_stderr.st_ino);
}

static bool stderr_is_ready(void)
{
	struct pollfd wanted = { .fd = STDERR_FILENO, .events = POLLOUT };

	return log_has_stderr() && poll(&wanted, 1, 0) > 0 && wanted.revents & POLLOUT;
}

void log_problem(const char *format, ...)
{
	int errno_before = errno;
	char buffer[LOG_LINE_BYTES + sizeof("culprit: \n")];
	struct text text = TEXT_ON(buffer);
	struct log_line line = { .at_ns = clock_now_ns() };

	TEXT_FORMAT_ARGUMENTS(&text, format);
	TEXT_COPY_PLAIN(line.text, buffer);
	if (redirect) {
		redirect(line.text);
		errno = errno_before;
		return;
	}

	lines++;
	text = TEXT_ON(buffer);
	text_format(&text, "culprit: %s\n", line.text);
	if (!is_guest || stderr_is_ready())
		quiet_write(STDERR_FILENO, text.data, text.length);

	pthread_mutex_lock(&producer_lock);
	ring_push(&waiting, &line);
	pthread_mutex_unlock(&producer_lock);
	errno = errno_before;
}

uint32_t log_count(void)
{
	return lines;
}

void log_as_guest(void)
{
	fstat(STDERR_FILENO, &first_stderr);
	is_guest = true;
}

void log_divert(void (*take)(const char *problem))
{
	redirect = take;
}

bool log_take(struct log_line *line)
{
	return ring_pop(&waiting, line);
}
