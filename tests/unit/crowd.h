/* A few threads that run one function. cmocka's checks work only on the main thread, so these count their faults. */
#pragma once

#include <pthread.h>

#include "tests/unit/unit.h"

#define CROWD 4

struct member {
	pthread_t thread;
	uint64_t index;
	size_t faults;
};

/* `run` is given its struct member. */
static inline void crowd_start(struct member crowd[CROWD], void *(*run)(void *member))
{
	for (size_t i = 0; i < CROWD; i++) {
		crowd[i] = (struct member){ .index = i };
		assert_int_equal(pthread_create(&crowd[i].thread, NULL, run, &crowd[i]), 0);
	}
}

/* Returns the faults of all. */
static inline size_t crowd_join(struct member crowd[CROWD])
{
	size_t faults = 0;

	for (size_t i = 0; i < CROWD; i++) {
		pthread_join(crowd[i].thread, NULL);
		faults += crowd[i].faults;
	}
	return faults;
}
