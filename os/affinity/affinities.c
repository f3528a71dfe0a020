#include "os/affinity/affinities.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "os/threads/tasks.h"

/* Returns NULL if out of memory. */
static struct affinity *append(struct affinity_list *list, const struct affinity *affinity)
{
	if (!ARRAY_RESERVE(list->at, list->capacity, list->count + 1))
		return NULL;
	list->at[list->count] = *affinity;
	return &list->at[list->count++];
}

/* Removes the entries that are not marked alive, and clears the mark on the others. */
static void drop_dead(struct affinity_list *list)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		if (list->at[i].is_alive) {
			list->at[kept] = list->at[i];
			list->at[kept++].is_alive = false;
		}
	}
	list->count = kept;
}

/* The kernel does not say who started a thread. The widest matching choice is assumed, since most threads have it. */
static cpu_set_t inherited_choice(const struct affinity_list *inheritable, const cpu_set_t *in_force)
{
	cpu_set_t chosen = *in_force;

	for (size_t i = 0; i < inheritable->count; i++)
		if (CPU_EQUAL(&inheritable->at[i].in_force, in_force) &&
		    CPU_COUNT(&inheritable->at[i].chosen) > CPU_COUNT(&chosen))
			chosen = inheritable->at[i].chosen;
	return chosen;
}

static void note_failure(struct affinities *affinities)
{
	if (errno != ESRCH)
		affinities->error = errno;
}

static bool survey_thread(void *context, int32_t tid)
{
	struct affinities *affinities = context;
	struct affinity now = { .tid = tid, .is_alive = true };

	if (sched_getaffinity(tid, sizeof(now.in_force), &now.in_force) != 0) {
		note_failure(affinities);
		return true;
	}
	for (size_t i = 0; i < affinities->threads.count; i++) {
		struct affinity *known = &affinities->threads.at[i];

		if (known->tid == tid) {
			now.chosen = CPU_EQUAL(&now.in_force, &known->in_force) ? known->chosen : now.in_force;
			*known = now;
			return true;
		}
	}
	now.chosen = inherited_choice(&affinities->inheritable, &now.in_force);
	if (!append(&affinities->threads, &now))
		note_failure(affinities);
	return true;
}

cpu_set_t affinities_survey(struct affinities *affinities)
{
	struct affinity_list *threads = &affinities->threads;
	cpu_set_t all = { 0 };

	tasks_list("/proc/self/task", survey_thread, affinities);
	/* A listing can skip a thread while others end. Dropping that thread would lose its chosen mask for good. */
	for (size_t i = 0; i < threads->count; i++)
		if (!threads->at[i].is_alive && tgkill(getpid(), threads->at[i].tid, 0) == 0)
			survey_thread(affinities, threads->at[i].tid);
	drop_dead(threads);
	for (size_t i = 0; i < threads->count; i++)
		CPU_OR(&all, &all, &threads->at[i].chosen);
	return all;
}

/* Returns false if out of memory. */
static bool add_inheritable(struct affinity_list *inheritable, const cpu_set_t *chosen, const cpu_set_t *in_force)
{
	if (CPU_EQUAL(chosen, in_force))
		return true;
	for (size_t i = 0; i < inheritable->count; i++) {
		if (CPU_EQUAL(&inheritable->at[i].chosen, chosen) && CPU_EQUAL(&inheritable->at[i].in_force, in_force)) {
			inheritable->at[i].is_alive = true;
			return true;
		}
	}
	return append(inheritable, &(struct affinity){ .is_alive = true, .chosen = *chosen, .in_force = *in_force }) !=
	       NULL;
}

static bool narrow_thread(struct affinities *affinities, struct affinity *thread, const cpu_set_t *kept)
{
	cpu_set_t wanted, now;

	CPU_AND(&wanted, &thread->chosen, kept);
	if (!CPU_COUNT(&wanted)) {
		wanted = thread->chosen;
		affinities->has_disjoint_mask = true;
	}
	if (!add_inheritable(&affinities->inheritable, &thread->chosen, &thread->in_force) ||
	    !add_inheritable(&affinities->inheritable, &thread->chosen, &wanted)) {
		note_failure(affinities);
		return false;
	}
	if (CPU_EQUAL(&wanted, &thread->in_force))
		return false;
	/* The game may have set a new mask since the survey. */
	if (sched_getaffinity(thread->tid, sizeof(now), &now) != 0 || !CPU_EQUAL(&now, &thread->in_force))
		return true;
	if (sched_setaffinity(thread->tid, sizeof(wanted), &wanted) != 0) {
		note_failure(affinities);
		return false;
	}
	thread->in_force = wanted;
	return true;
}

bool affinities_narrow(struct affinities *affinities, const cpu_set_t *kept)
{
	bool changed = false;

	affinities->has_disjoint_mask = false;
	for (size_t i = 0; i < affinities->threads.count; i++)
		changed |= narrow_thread(affinities, &affinities->threads.at[i], kept);
	return changed;
}

bool affinities_age(struct affinities *affinities)
{
	drop_dead(&affinities->inheritable);
	if (affinities->inheritable.count)
		return true;
	free(affinities->threads.at);
	free(affinities->inheritable.at);
	*affinities = (struct affinities){ 0 };
	return false;
}
