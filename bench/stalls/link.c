/* Hand-offs between threads. */
#include <sched.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "bench/stalls/stalls.h"

#define POLL_NS (200 * NS_PER_US)

void link_init(struct link *link, enum link_kind kind)
{
	*link = (struct link){ .kind = kind, .mutex = PTHREAD_MUTEX_INITIALIZER, .posted = PTHREAD_COND_INITIALIZER };
	sem_init(&link->semaphore, 0, 0);
	if (kind == LINK_PIPE)
		require(pipe(link->fds) == 0, "make a pipe");
	if (kind == LINK_EVENTFD) {
		link->fds[0] = link->fds[1] = eventfd(0, EFD_SEMAPHORE);
		require(link->fds[0] >= 0, "make an eventfd");
	}
}

void link_post(struct link *link)
{
	static const uint64_t one = 1;

	switch (link->kind) {
	case LINK_CONDITION:
		pthread_mutex_lock(&link->mutex);
		link->count++;
		pthread_mutex_unlock(&link->mutex);
		pthread_cond_signal(&link->posted);
		break;
	case LINK_SEMAPHORE:
		sem_post(&link->semaphore);
		break;
	case LINK_EVENTFD:
	case LINK_PIPE:
		pipe_write(link->fds[1], &one, sizeof(one));
		break;
	case LINK_YIELD:
	case LINK_USLEEP:
		link->count++;
		break;
	}
}

void link_wait(struct link *link)
{
	uint64_t one;

	switch (link->kind) {
	case LINK_CONDITION:
		pthread_mutex_lock(&link->mutex);
		while (link->count == 0)
			pthread_cond_wait(&link->posted, &link->mutex);
		link->count--;
		pthread_mutex_unlock(&link->mutex);
		break;
	case LINK_SEMAPHORE:
		semaphore_wait(&link->semaphore);
		break;
	case LINK_EVENTFD:
	case LINK_PIPE:
		pipe_read(link->fds[0], &one, sizeof(one));
		break;
	case LINK_YIELD:
	case LINK_USLEEP:
		while (link->count == 0) {
			if (link->kind == LINK_YIELD)
				sched_yield();
			else
				sleep_for(POLL_NS);
		}
		link->count--;
		break;
	}
}
