#include "os/inventory.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/thread.h"
#include "tests/unit/census_value.h"
#include "tests/unit/unit.h"

static struct resource_counts *wanted;
static sem_t asked, answered;

static void take_censuses(__attribute__((unused)) void *context)
{
	thread_own_descriptors();
	while (sem_wait(&asked) == 0) {
		inventory_add(wanted);
		sem_post(&answered);
	}
}

static void add_from_our_thread(struct resource_counts *counts)
{
	wanted = counts;
	sem_post(&asked);
	sem_wait(&answered);
	wanted = NULL;
}

static int64_t value(const char *name)
{
	return census_value(add_from_our_thread, name);
}

TEST(the_games_descriptors_are_counted_by_kind)
{
	int64_t sockets = value("sockets"), pipes = value("pipes"), events = value("eventfds"), files = value("open files");
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	for (int i = 0; i < 20; i++)
		assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	close(ends[0]);
	assert_true(eventfd(0, 0) >= 0 && open("/proc/self/exe", O_RDONLY) >= 0);
	assert_int_equal(value("sockets"), sockets + 39);
	assert_int_equal(value("pipes"), pipes + 2);
	assert_int_equal(value("eventfds"), events + 1);
	assert_int_equal(value("open files"), files + 1);
}

static void *idle(void *nothing)
{
	pause();
	return nothing;
}

TEST(the_games_threads_are_counted_and_ours_are_not)
{
	pthread_t thread;

	assert_int_equal(value("threads"), 1);
	pthread_setname_np(pthread_self(), "culprit-quest");
	assert_int_equal(pthread_create(&thread, NULL, idle, NULL), 0);
	assert_int_equal(value("threads"), 2);
}

TEST(ram_is_counted_by_kind_of_mapping)
{
	const size_t bytes = 32 << 20;
	int64_t anonymous = value("anonymous RAM"), shared = value("shared RAM");

	assert_ptr_not_equal(mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), MAP_FAILED);
	assert_in_range(value("anonymous RAM") - anonymous, bytes / 2, 2 * bytes);
	assert_true(value("shared RAM") - shared < (int64_t)bytes / 2);
}

int main(void)
{
	static struct thread_group threads;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_games_descriptors_are_counted_by_kind),
		cmocka_unit_test(the_games_threads_are_counted_and_ours_are_not),
		cmocka_unit_test(ram_is_counted_by_kind_of_mapping),
	};

	sem_init(&asked, 0, 0);
	sem_init(&answered, 0, 0);
	return thread_start(&threads, "culprit-census", take_censuses, NULL, "the test")
	           ? cmocka_run_group_tests(tests, NULL, NULL)
	           : 1;
}
