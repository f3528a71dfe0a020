#include "base/ring.h"

#include <pthread.h>
#include <sched.h>

#include "tests/unit/unit.h"

#define RECORDS 200000

TEST(a_full_ring_drops_and_counts)
{
	int storage[4], record;
	struct ring ring;

	RING_INIT_ON(&ring, storage);
	for (int i = 0; i < 6; i++)
		assert_int_equal(ring_push(&ring, &i), i < 4);
	assert_int_equal(ring_take_dropped(&ring), 2);
	assert_int_equal(ring_take_dropped(&ring), 0);
	for (int i = 0; i < 4; i++) {
		assert_true(ring_pop(&ring, &record));
		assert_int_equal(record, i);
	}
	assert_false(ring_pop(&ring, &record));
}

static void *produce(void *ring)
{
	for (int i = 0; i < RECORDS; i++)
		while (!ring_push(ring, &i))
			sched_yield();
	return NULL;
}

TEST(records_cross_threads_in_order_as_the_counters_wrap)
{
	static int storage[1024];
	struct ring ring;
	pthread_t producer;

	RING_INIT_ON(&ring, storage);
	ring.read = ring.written = UINT32_MAX - 100;
	assert_int_equal(pthread_create(&producer, NULL, produce, &ring), 0);
	for (int i = 0, record; i < RECORDS; i++) {
		while (!ring_pop(&ring, &record))
			sched_yield();
		assert_int_equal(record, i);
	}
	pthread_join(producer, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_ring_drops_and_counts),
		cmocka_unit_test(records_cross_threads_in_order_as_the_counters_wrap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
