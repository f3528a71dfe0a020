/* Narrows and restores the affinity of this process's real threads. Needs two processors. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/macros.h"
#include "os/affinity/affinities.h"
#include "tests/unit/unit.h"

#define CHAIN_LENGTH 200

static struct affinities affinities;
static cpu_set_t all, first, second;
static pthread_t threads[CHAIN_LENGTH];
static _Atomic size_t thread_count;
static pthread_rwlock_t life = PTHREAD_RWLOCK_INITIALIZER;

static void *live(__attribute__((unused)) void *argument)
{
	pthread_rwlock_rdlock(&life);
	pthread_rwlock_unlock(&life);
	return NULL;
}

static pthread_t spawn(void *(*run)(void *))
{
	size_t place = thread_count;

	assert_int_equal(pthread_create(&threads[place], NULL, run, NULL), 0);
	thread_count++;
	return threads[place];
}

static void *beget(void *argument)
{
	while (!pthread_equal(threads[MAX(thread_count, 1u) - 1], pthread_self()))
		sched_yield();
	if (thread_count < CHAIN_LENGTH)
		spawn(beget);
	return live(argument);
}

static void pin(pthread_t thread, const cpu_set_t *set)
{
	assert_int_equal(pthread_setaffinity_np(thread, sizeof(*set), set), 0);
}

static bool is_on(pthread_t thread, const cpu_set_t *set)
{
	cpu_set_t now;

	return pthread_getaffinity_np(thread, sizeof(now), &now) == 0 && CPU_EQUAL(&now, set);
}

/* Returns whether there is something to undo. */
static bool place(const cpu_set_t *kept)
{
	do
		affinities_survey(&affinities);
	while (affinities_narrow(&affinities, kept));
	assert_int_equal(affinities.error, 0);
	return affinities_age(&affinities);
}

static int set_up(__attribute__((unused)) void **state)
{
	return pthread_rwlock_wrlock(&life);
}

static int tear_down(__attribute__((unused)) void **state)
{
	pthread_rwlock_unlock(&life);
	for (; thread_count; thread_count--)
		pthread_join(threads[thread_count - 1], NULL);
	while (place(&all)) {
	}
	return !is_on(pthread_self(), &all);
}

TEST(threads_born_before_and_after_get_back_what_they_would_have_had)
{
	pthread_t before = spawn(live), inside = spawn(live), outside = spawn(live);

	pin(inside, &first);
	pin(outside, &second);
	place(&first);

	pthread_t seen = spawn(live);

	place(&first);

	pthread_t unseen = spawn(live);

	assert_true(is_on(pthread_self(), &first) && is_on(before, &first) && is_on(seen, &first) && is_on(unseen, &first));
	assert_true(is_on(outside, &second) && affinities.has_disjoint_mask);
	place(&all);
	assert_false(affinities.has_disjoint_mask);
	assert_true(is_on(before, &all) && is_on(seen, &all) && is_on(unseen, &all));
	assert_true(is_on(inside, &first) && is_on(outside, &second));
	assert_false(place(&all));
}

TEST(what_the_game_chooses_meanwhile_is_narrowed_and_not_undone)
{
	pthread_t moved = spawn(live), widened = spawn(live);

	pin(widened, &second);
	place(&first);
	pin(widened, &all);
	place(&first);
	assert_true(is_on(widened, &first));
	pin(moved, &second);
	place(&all);
	assert_true(is_on(moved, &second) && is_on(widened, &all));
}

TEST(threads_born_while_it_changes_are_not_missed)
{
	spawn(beget);
	while (thread_count < CHAIN_LENGTH) {
		place(&first);
		place(&all);
	}
	place(&all);
	for (size_t i = 0; i < CHAIN_LENGTH; i++)
		assert_true(is_on(threads[i], &all));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(threads_born_before_and_after_get_back_what_they_would_have_had, set_up,
		                                tear_down),
		cmocka_unit_test_setup_teardown(what_the_game_chooses_meanwhile_is_narrowed_and_not_undone, set_up, tear_down),
		cmocka_unit_test_setup_teardown(threads_born_while_it_changes_are_not_missed, set_up, tear_down),
	};

	if (sched_getaffinity(0, sizeof(all), &all) != 0 || CPU_COUNT(&all) < 2)
		return 77;
	for (int i = 0; !CPU_COUNT(&second); i++)
		if (CPU_ISSET(i, &all))
			CPU_SET(i, CPU_COUNT(&first) ? &second : &first);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
