/* Writes on a game thread without raising a signal. Culprit's own threads block all signals, so they can use write. */
#pragma once

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* Like write, but a pipe with no reader or the file size limit raises no signal. */
static inline ssize_t quiet_write(int descriptor, const void *bytes, size_t count)
{
	sigset_t signals, before;

	sigemptyset(&signals);
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &signals, &before);

	ssize_t written = write(descriptor, bytes, count);
	int error = errno;

	if (written < 0 && (error == EPIPE || error == EFBIG)) {
		sigdelset(&signals, error == EPIPE ? SIGXFSZ : SIGPIPE);
		sigtimedwait(&signals, NULL, &(struct timespec){ 0 });
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = error;
	return written;
}
