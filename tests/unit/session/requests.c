#include "session/requests.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "tests/unit/crowd.h"

#define PATIENCE_NS (60 * NS_PER_S)
#define EACH 2000

static struct request_queue queue;

static int empty_queue(__attribute__((unused)) void **state)
{
	queue = (struct request_queue){ 0 };
	return 0;
}

static bool send_kind(enum request_kind kind)
{
	return requests_send(&queue, &(struct request){ .kind = kind });
}

static struct pending_request *await_request(void)
{
	struct pending_request *pending;

	while (!(pending = requests_take(&queue)))
		sched_yield();
	return pending;
}

TEST(requests_are_taken_oldest_first_whatever_their_slots)
{
	send_kind(REQUEST_STATUS);
	send_kind(REQUEST_SEGMENT);
	request_complete(requests_take(&queue), REQUEST_DONE);
	send_kind(REQUEST_CAPTURE);
	assert_int_equal(requests_take(&queue)->request.kind, REQUEST_SEGMENT);
	assert_int_equal(requests_take(&queue)->request.kind, REQUEST_CAPTURE);
	assert_null(requests_take(&queue));
}

TEST(a_flood_leaves_room_for_the_end_of_the_run)
{
	int sent = 0;

	while (send_kind(REQUEST_RECORD_TOGGLE))
		sent++;
	assert_in_range(sent, 8, REQUESTS_MAX - 2);
	assert_true(send_kind(REQUEST_CRASH));
	assert_true(send_kind(REQUEST_EXIT));
}

TEST(a_request_outlasts_a_sender_that_gave_up)
{
	for (int i = 0; i < 2 * REQUESTS_MAX; i++) {
		assert_int_equal(requests_call(&queue, &(struct request){ REQUEST_SEGMENT, .segment = "a" }, 0),
		                 REQUEST_PENDING);

		struct pending_request *pending = requests_take(&queue);

		assert_string_equal(pending->request.segment, "a");
		request_complete(pending, REQUEST_DONE);
	}
}

static void *ask_for_capture(void *result)
{
	struct request request = { .kind = REQUEST_CAPTURE };

	*(int *)result = requests_call(&queue, &request, PATIENCE_NS) == REQUEST_DONE ? request.capture_number : -1;
	return NULL;
}

TEST(joined_requests_share_one_result)
{
	struct pending_request *joined = NULL;
	pthread_t senders[2];
	int results[2];

	for (int i = 0; i < 2; i++) {
		pthread_create(&senders[i], NULL, ask_for_capture, &results[i]);
		joined = request_join(joined, await_request());
	}
	send_kind(REQUEST_CAPTURE);
	assert_ptr_equal(request_join(joined, requests_take(&queue)), joined);
	joined->request.capture_number = 7;
	request_complete(joined, REQUEST_DONE);
	for (int i = 0; i < 2; i++) {
		pthread_join(senders[i], NULL);
		assert_int_equal(results[i], 7);
	}
	for (int i = 0; i < REQUESTS_MAX; i++)
		assert_int_equal(queue.slots[i].holders, 0);
}

TEST(closing_fails_those_that_wait_and_those_that_come_later)
{
	pthread_t sender;
	int result = 0;

	pthread_create(&sender, NULL, ask_for_capture, &result);
	while (!queue.waiting)
		sched_yield();
	assert_null(requests_close(&queue, NULL));
	pthread_join(sender, NULL);
	assert_int_equal(result, -1);
	assert_int_equal(requests_call(&queue, &(struct request){ .kind = REQUEST_EXIT }, PATIENCE_NS), REQUEST_FAILED);
}

static _Atomic int wrong_answers, signals_answered, finished_senders;

static bool is_echoed(enum request_kind kind, int number)
{
	struct request request = { kind, .capture_number = number };

	return requests_call(&queue, &request, PATIENCE_NS) == REQUEST_DONE && request.capture_number == -number;
}

static void call_from_handler(int signal_number)
{
	int errno_before = errno;

	wrong_answers += !is_echoed(REQUEST_CRASH, signal_number);
	signals_answered++;
	errno = errno_before;
}

static void *call_again_and_again(void *argument)
{
	const struct member *member = argument;
	sigset_t all;

	for (int i = 1; i <= EACH; i++)
		wrong_answers += !is_echoed(REQUEST_STATUS, (int)member->index * EACH + i);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	finished_senders++;
	return NULL;
}

TEST(each_sender_gets_its_own_answer_even_in_a_signal_handler)
{
	struct member crowd[CROWD];

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = call_from_handler }, NULL);
	crowd_start(crowd, call_again_and_again);
	for (unsigned answered = 0; finished_senders < CROWD;) {
		struct pending_request *pending = requests_take(&queue);

		if (!pending) {
			sched_yield();
			continue;
		}
		pending->request.capture_number = -pending->request.capture_number;
		request_complete(pending, REQUEST_DONE);
		if (++answered % 7 == 0)
			pthread_kill(crowd[answered % CROWD].thread, SIGUSR1);
	}
	crowd_join(crowd);
	assert_int_equal(wrong_answers, 0);
	assert_true(signals_answered > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(requests_are_taken_oldest_first_whatever_their_slots, empty_queue),
		cmocka_unit_test_setup(a_flood_leaves_room_for_the_end_of_the_run, empty_queue),
		cmocka_unit_test_setup(a_request_outlasts_a_sender_that_gave_up, empty_queue),
		cmocka_unit_test_setup(joined_requests_share_one_result, empty_queue),
		cmocka_unit_test_setup(closing_fails_those_that_wait_and_those_that_come_later, empty_queue),
		cmocka_unit_test_setup(each_sender_gets_its_own_answer_even_in_a_signal_handler, empty_queue),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
