/* The stacks that the watch copies of real blocked threads. */
#include "os/threads/watch.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/unit/unit.h"

#define MARK "known words on the stack"

struct blocker {
	_Atomic int32_t tid;
	int copies;
	bool shows_mark;
	struct snapshot last;
};

static struct blocker holder, waiter, bystander;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t go;

static void *block(void *argument)
{
	struct blocker *blocker = argument;
	char mark[] = MARK;

	__asm__ volatile("" : : "r"(mark) : "memory");
	if (blocker == &holder)
		pthread_mutex_lock(&mutex);
	blocker->tid = gettid();
	if (blocker == &waiter)
		pthread_mutex_lock(&mutex);
	sem_wait(&go);
	__asm__ volatile("" : : "r"(mark) : "memory");
	return NULL;
}

static void start(struct blocker *blocker)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, block, blocker), 0);
	while (!blocker->tid)
		usleep(1000);
}

static void note(__attribute__((unused)) void *context, const struct snapshot *snapshot)
{
	int32_t tid = snapshot->sample.tid;
	struct blocker *blocker = tid == holder.tid ? &holder : tid == waiter.tid ? &waiter : &bystander;

	blocker->copies++;
	blocker->last = *snapshot;
	blocker->shows_mark = memmem(snapshot->stack, snapshot->stack_bytes, MARK, strlen(MARK));
}

static void poll_until_copied(struct watch *watch, const struct watch_round *round, const struct blocker *blocker)
{
	int64_t deadline_ns = clock_now_ns() + 20 * NS_PER_S;
	size_t count;

	for (int more = 5; more; more -= blocker->copies > 0) {
		assert_true(clock_now_ns() < deadline_ns);
		usleep(2000);
		watch_poll(watch, round, &count);
	}
}

TEST(a_lock_wait_and_its_holder_are_copied_once_and_a_hand_off_only_for_a_late_frame)
{
	struct watch *watch = watch_create();

	sem_init(&go, 0, 0);
	start(&holder);
	start(&waiter);
	start(&bystander);
	watch_on_blocked(watch, note, NULL);
	poll_until_copied(watch, &(struct watch_round){ .is_full = true }, &holder);
	assert_int_equal(waiter.copies, 1);
	assert_int_equal(waiter.last.sample.doing, CAUSE_LOCK);
	assert_int_equal(waiter.last.sample.holder, holder.tid);
	assert_true(waiter.shows_mark && waiter.last.pc);
	assert_int_equal(holder.copies, 1);
	assert_int_equal(holder.last.sample.doing, CAUSE_HANDOFF);
	assert_true(holder.shows_mark);

	int32_t frame_threads = bystander.tid;
	size_t count;

	watch_poll(watch, &(struct watch_round){ false, &frame_threads, 1 }, &count);
	assert_int_equal(bystander.copies, 0);
	poll_until_copied(watch, &(struct watch_round){ true, &frame_threads, 1 }, &bystander);
	assert_int_equal(bystander.copies, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_lock_wait_and_its_holder_are_copied_once_and_a_hand_off_only_for_a_late_frame),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
