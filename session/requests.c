#include "session/requests.h"

#include <stdlib.h>

#include "base/clock.h"

/* Slots kept for requests after which the process may end, so that a flood of others cannot block the summary. */
#define RESERVED_SLOTS 8

static struct pending_request *enqueue(struct request_queue *queue, const struct request *request, int holders)
{
	size_t usable = REQUESTS_MAX - (request_may_be_last(request->kind) ? 0 : RESERVED_SLOTS);

	for (size_t i = 0; i < usable && !queue->is_closed; i++) {
		struct pending_request *pending = &queue->slots[i];
		int none = 0;

		if (!atomic_compare_exchange_strong(&pending->holders, &none, holders))
			continue;
		pending->request = *request;
		pending->sent_ns = clock_now_ns();
		pending->queue = queue;
		pending->next = NULL;
		pending->outcome = REQUEST_PENDING;
		queue->waiting |= UINT32_C(1) << i;
		eventcount_notify(&queue->wakeup);
		return pending;
	}
	return NULL;
}

bool requests_send(struct request_queue *queue, const struct request *request)
{
	return enqueue(queue, request, 1) != NULL;
}

enum request_outcome requests_call(struct request_queue *queue, struct request *request, int64_t timeout_ns)
{
	int64_t deadline_ns = clock_now_ns() + timeout_ns;
	struct pending_request *pending = enqueue(queue, request, 2);
	enum request_outcome outcome;

	if (!pending)
		return REQUEST_FAILED;
	for (;;) {
		uint32_t sequence = eventcount_sequence(&queue->completed);

		outcome = pending->outcome;
		if (outcome != REQUEST_PENDING || clock_now_ns() >= deadline_ns)
			break;
		eventcount_wait(&queue->completed, sequence, deadline_ns);
	}
	if (outcome == REQUEST_DONE)
		*request = pending->request;
	pending->holders--;
	return outcome;
}

struct pending_request *requests_take(struct request_queue *queue)
{
	struct pending_request *oldest = NULL;

	for (uint32_t bits = queue->waiting; bits; bits &= bits - 1) {
		struct pending_request *pending = &queue->slots[__builtin_ctz(bits)];

		if (!oldest || pending->sent_ns < oldest->sent_ns)
			oldest = pending;
	}
	if (oldest)
		queue->waiting &= ~(UINT32_C(1) << (oldest - queue->slots));
	return oldest;
}

struct pending_request *requests_close(struct request_queue *queue, struct pending_request *first)
{
	queue->is_closed = true;
	for (struct pending_request *pending; (pending = requests_take(queue));) {
		if (pending->request.kind == REQUEST_CAPTURE_IMAGE)
			free(pending->request.image.rgb);
		if (request_may_be_last(pending->request.kind))
			first = request_join(first, pending);
		else
			request_complete(pending, REQUEST_FAILED);
	}
	return first;
}

struct pending_request *request_join(struct pending_request *first, struct pending_request *second)
{
	if (!second || second->holders == 1) {
		request_complete(second, REQUEST_DONE);
		return first;
	}
	second->next = first;
	return second;
}

void request_complete(struct pending_request *pending, enum request_outcome outcome)
{
	for (struct pending_request *next; pending; pending = next) {
		struct request_queue *queue = pending->queue;

		next = pending->next;
		if (next)
			next->request = pending->request;
		pending->outcome = outcome;
		if (--pending->holders)
			eventcount_notify(&queue->completed);
	}
}
