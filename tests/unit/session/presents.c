#include "session/intake/presents.h"

#include <sched.h>
#include <stdatomic.h>

#include "tests/unit/crowd.h"

#define FLOOD 10000
#define EACH 20000
/* Far fewer than the queue holds. */
#define UNREAD_MAX 100

static struct present_queue queue;
static _Atomic int64_t taken_from[CROWD];

static bool take(struct present *present)
{
	const struct present *oldest = presents_peek(&queue);

	if (oldest) {
		*present = *oldest;
		presents_release(&queue);
	}
	return oldest != NULL;
}

TEST(a_present_stays_until_it_is_released)
{
	uint32_t before = presents_count(&queue);

	assert_null(presents_peek(&queue));
	presents_push(&queue, &(struct present){ .at_ns = 5 });
	assert_int_equal(presents_count(&queue), before + 1);
	assert_int_equal(presents_peek(&queue)->at_ns, 5);
	assert_int_equal(presents_peek(&queue)->at_ns, 5);
	presents_release(&queue);
	assert_null(presents_peek(&queue));
}

TEST(a_sleeper_is_woken_once_and_not_left_asleep_on_a_present)
{
	static struct eventcount wakeup;
	struct present present = { 0 };

	presents_notify_at_next(&queue, &wakeup);
	assert_int_equal(eventcount_sequence(&wakeup), 0);
	presents_push(&queue, &present);
	presents_push(&queue, &present);
	assert_int_equal(eventcount_sequence(&wakeup), 1);
	presents_notify_at_next(&queue, &wakeup);
	assert_int_equal(eventcount_sequence(&wakeup), 2);
	assert_true(take(&present) && take(&present));
}

TEST(a_full_queue_keeps_the_oldest_and_the_next_present_tells_of_the_gap)
{
	struct present present = { 0 };
	int kept = 0;

	for (int i = 0; i < FLOOD; i++)
		presents_push(&queue, &(struct present){ .at_ns = i });
	for (; take(&present); kept++) {
		assert_int_equal(present.at_ns, kept);
		assert_false(present.lost);
	}
	assert_in_range(kept, 1000, FLOOD - 1);
	for (int i = 0; i < 2; i++) {
		presents_push(&queue, &(struct present){ .at_ns = FLOOD + i });
		assert_true(take(&present));
		assert_int_equal(present.lost, i == 0 ? FLOOD - kept : 0);
	}
}

static void *produce(void *argument)
{
	const struct member *member = argument;

	for (int64_t i = 0; i < EACH; i++) {
		while (i - taken_from[member->index] > UNREAD_MAX)
			sched_yield();
		presents_push(&queue, &(struct present){ .at_ns = i, .window = member->index, .batches = (uint32_t)i });
	}
	return NULL;
}

TEST(each_threads_presents_arrive_whole_and_in_order)
{
	struct member crowd[CROWD];
	struct present present;
	size_t faults = 0;

	crowd_start(crowd, produce);
	for (int i = 0; i < CROWD * EACH; i++) {
		while (!take(&present))
			sched_yield();

		int64_t expected = taken_from[present.window % CROWD]++;

		faults += present.at_ns != expected || present.batches != expected || present.lost;
	}
	assert_int_equal(crowd_join(crowd) + faults, 0);
	assert_null(presents_peek(&queue));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_present_stays_until_it_is_released),
		cmocka_unit_test(a_sleeper_is_woken_once_and_not_left_asleep_on_a_present),
		cmocka_unit_test(a_full_queue_keeps_the_oldest_and_the_next_present_tells_of_the_gap),
		cmocka_unit_test(each_threads_presents_arrive_whole_and_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
