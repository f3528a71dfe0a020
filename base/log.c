#include "base/log.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/ring.h"
#include "base/text.h"

static struct log_line storage[64];
static struct ring waiting = {
	.records = (unsigned char *)storage,
	.record_bytes = sizeof(storage[0]),
	.mask = COUNT_OF(storage) - 1,
};
static pthread_mutex_t producer_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*diversion)(const char *problem);

/* If stderr is a pipe whose reader has gone, the SIGPIPE of our write must not reach the game. */
static void write_to_stderr(const struct text *line)
{
	sigset_t pipe_signal, before;

	sigemptyset(&pipe_signal);
	sigaddset(&pipe_signal, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &pipe_signal, &before);
	if (write(STDERR_FILENO, line->data, line->length) < 0 && errno == EPIPE)
		sigtimedwait(&pipe_signal, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void log_problem(const char *format, ...)
{
	int errno_before = errno;
	char buffer[LOG_LINE_BYTES + sizeof("culprit: \n")];
	struct text text = TEXT_ON(buffer);
	struct log_line line = { .at_ns = clock_now_ns() };
	va_list arguments;

	va_start(arguments, format);
	text_vformat(&text, format, arguments);
	va_end(arguments);
	TEXT_COPY_PLAIN(line.text, buffer);
	if (diversion) {
		diversion(line.text);
		errno = errno_before;
		return;
	}

	text = TEXT_ON(buffer);
	text_format(&text, "culprit: %s\n", line.text);
	write_to_stderr(&text);

	pthread_mutex_lock(&producer_lock);
	ring_push(&waiting, &line);
	pthread_mutex_unlock(&producer_lock);
	errno = errno_before;
}

void log_divert(void (*take)(const char *problem))
{
	diversion = take;
}

bool log_take(struct log_line *line)
{
	return ring_pop(&waiting, line);
}
