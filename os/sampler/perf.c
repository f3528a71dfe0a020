#include "os/sampler/perf.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/log.h"
#include "os/process.h"

#define KIB ((size_t)1024)
/* A full ring rides out this long a delay of the thread that drains it. */
#define FULL_RING_NS (60 * NS_PER_MS)
#define FULL_RING_BYTES_MAX (2048 * KIB)
#define DEEP_RING_BYTES (128 * KIB) /* The least that takes whole stacks. */
#define SMALL_RING_BYTES (32 * KIB)
#define SMALL_STACK_BYTES (4 * KIB - PERF_SAMPLE_HEAD_BYTES)
#define BUDGET_BYTES_MAX (32 * KIB * KIB)
/* A thread with no sample for this long may lose its ring to a busy one. */
#define IDLE_NS (100 * NS_PER_MS)
#define ASK_AGAIN_NS NS_PER_S
/* At this level a process may still sample its own code. */
#define PARANOID_MAX 2

/* Each user has an allowance for each processor. What is beyond it counts against the process's limit, of which half is
 * left for what the game pins. */
static size_t find_budget_bytes(struct roster *roster)
{
	const char *text = tasks_read_path(&roster->tasks, "/proc/sys/kernel/perf_event_mlock_kb");
	uint64_t bytes = (text ? strtoull(text, NULL, 10) : 0) * KIB * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	return MIN(bytes + limit.rlim_cur / 2, BUDGET_BYTES_MAX);
}

static size_t cost_bytes(size_t ring_bytes)
{
	return ring_bytes ? ring_bytes + (size_t)getpagesize() : 0;
}

static int64_t holds_ns(const struct perf_sampler *perf, size_t ring_bytes, size_t stack_bytes)
{
	return (int64_t)(ring_bytes / (stack_bytes + PERF_SAMPLE_HEAD_BYTES)) * perf->period_ns;
}

static const char *explain_refusal(struct roster *roster)
{
	const char *level = tasks_read_path(&roster->tasks, "/proc/sys/kernel/perf_event_paranoid");

	if (level && strtol(level, NULL, 10) > PARANOID_MAX)
		return "perf events are refused; allow them with `sudo sysctl kernel.perf_event_paranoid=2`";
	return "perf events are refused by a sandbox or a security policy; in Flatpak, `--allow=devel` allows them";
}

const char *perf_start(struct perf_sampler *perf, struct roster *roster, const struct counter_set *counters,
                       struct sampling *sampling)
{
	struct perf_ring trial = {
		.bytes = SMALL_RING_BYTES, .stack_bytes = SMALL_STACK_BYTES, .period_ns = sampling->period_ns, .tid = gettid()
	};
	enum ring_result result = perf_ring_open(&trial, NULL);

	if (result == RING_NO_EVENT)
		return errno == EACCES || errno == EPERM ? explain_refusal(roster) : "the kernel does not offer perf events";
	perf_ring_close(&trial);
	perf->budget_bytes = find_budget_bytes(roster);
	if (result == RING_NO_MEMORY || perf->budget_bytes < cost_bytes(DEEP_RING_BYTES))
		return "perf events have too little locked memory (see ulimit -l)";
	perf->period_ns = sampling->period_ns;
	perf->full_ring_bytes = DEEP_RING_BYTES;
	while (holds_ns(perf, perf->full_ring_bytes, SNAPSHOT_STACK_BYTES) < FULL_RING_NS &&
	       perf->full_ring_bytes < MIN(FULL_RING_BYTES_MAX, perf->budget_bytes / 8))
		perf->full_ring_bytes *= 2;
	perf->counters = counters_try(counters, sampling);
	if (process_is_wine())
		log_problem("under Wine the profile shows Windows code only as addresses, without its callers");
	return NULL;
}

void perf_release(struct perf_sampler *perf, struct sampled_thread *thread)
{
	perf->used_bytes -= cost_bytes(thread->ring.bytes);
	perf_ring_close(&thread->ring);
}

/* Gives it the largest ring that can be had up to that size, or none. Its old one is emptied first. */
static void resize(struct perf_sampler *perf, struct sampled_thread *thread, size_t bytes, struct sink *sink)
{
	/* The kernel tells of a loss only with the next sample, which this ring will not see. */
	if (thread->ring.was_full)
		sink->lost += CLAMP(sink->now_ns - thread->ring.last_sample_ns, 0, thread->ran_ns) / perf->period_ns;
	if (thread->ring.page)
		perf_ring_drain(&thread->ring, sink, perf->scratch);
	perf_release(perf, thread);
	for (; bytes >= SMALL_RING_BYTES; bytes /= 2) {
		bool is_deep = bytes >= DEEP_RING_BYTES;
		struct perf_ring ring = { .bytes = bytes,
			                      .stack_bytes = is_deep ? SNAPSHOT_STACK_BYTES : SMALL_STACK_BYTES,
			                      .period_ns = perf->period_ns,
			                      .tid = thread->tid };

		if (perf->used_bytes + cost_bytes(bytes) > perf->budget_bytes)
			continue;

		enum ring_result result = perf_ring_open(&ring, is_deep ? &perf->counters : NULL);

		if (result == RING_OPENED) {
			thread->ring = ring;
			perf->used_bytes += cost_bytes(bytes);
		}
		if (result != RING_NO_MEMORY)
			return;
		perf->refused_ns = sink->now_ns;
	}
}

/* The idle thread with a ring that was sampled longest ago; NULL if there is none. */
static struct sampled_thread *find_idlest(struct roster *roster, int64_t now_ns)
{
	struct sampled_thread *idlest = NULL;

	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		if (thread->ring.bytes && now_ns - thread->sampled_ns >= IDLE_NS &&
		    (!idlest || thread->sampled_ns < idlest->sampled_ns ||
		     (thread->sampled_ns == idlest->sampled_ns && thread->ring.bytes > idlest->ring.bytes)))
			idlest = thread;
	return idlest;
}

static struct sampled_thread *find_largest(struct roster *roster)
{
	struct sampled_thread *largest = roster->threads;

	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		if (thread->ring.bytes > largest->ring.bytes)
			largest = thread;
	return largest;
}

/* The size of ring that each of the busy threads could have. */
static size_t fair_ring_bytes(const struct perf_sampler *perf, struct roster *roster, int64_t now_ns)
{
	size_t busy = 0, bytes = perf->full_ring_bytes;

	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		busy += now_ns - thread->sampled_ns < IDLE_NS;
	while (bytes > SMALL_RING_BYTES && busy * cost_bytes(bytes) > perf->budget_bytes)
		bytes /= 2;
	return bytes;
}

static void enlarge(struct perf_sampler *perf, struct roster *roster, struct sampled_thread *thread, struct sink *sink)
{
	size_t bytes = fair_ring_bytes(perf, roster, sink->now_ns);

	if (bytes <= thread->ring.bytes || (thread->ring.bytes && sink->now_ns - perf->refused_ns < ASK_AGAIN_NS))
		return;
	while (perf->used_bytes - cost_bytes(thread->ring.bytes) + cost_bytes(bytes) > perf->budget_bytes) {
		struct sampled_thread *idlest = find_idlest(roster, sink->now_ns), *largest = find_largest(roster);

		if (idlest)
			resize(perf, idlest, idlest->ring.bytes > SMALL_RING_BYTES ? SMALL_RING_BYTES : 0, sink);
		else if (largest->ring.bytes > bytes)
			resize(perf, largest, bytes, sink);
		else
			break;
	}
	resize(perf, thread, bytes, sink);
	/* The user's other programs hold part of the allowance, so what is in use now is all that there is. */
	if (perf->refused_ns == sink->now_ns)
		perf->budget_bytes = MAX(perf->used_bytes, cost_bytes(DEEP_RING_BYTES));
}

static void drop_counters(struct perf_sampler *perf, struct roster *roster, struct sink *sink)
{
	log_problem("the profile has no more processor counts: the counters are shared, and samples were being lost");
	perf->counters.count = 0;
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		if (thread->ring.counters.count)
			resize(perf, thread, thread->ring.bytes, sink);
}

static void update_ringless(struct perf_sampler *perf, struct roster *roster, struct sampled_thread *thread,
                            struct sink *sink)
{
	thread->unsampled_ns += thread->ran_ns;
	if (thread->unsampled_ns < perf->period_ns)
		return;
	sink->lost += thread->unsampled_ns / perf->period_ns;
	thread->unsampled_ns %= perf->period_ns;
	thread->sampled_ns = sink->now_ns;
	errno = 0;
	enlarge(perf, roster, thread, sink);
	if (!thread->ring.page && errno != ESRCH && !perf->told_of_oom) {
		log_problem("the profile lacks some of the game's %zu threads, whose samples count as lost: no perf event or "
		            "locked memory could be had for them (see ulimit -l)",
		            roster->count);
		perf->told_of_oom = true;
	}
}

void perf_update(struct perf_sampler *perf, struct roster *roster, struct sampled_thread *thread, struct sink *sink)
{
	if (thread->found_ns == sink->now_ns) {
		/* Threads not yet seen to run share half of the budget if they can, and never take its last quarter. */
		size_t share = (perf->budget_bytes / 2) / roster->count, bytes = perf->full_ring_bytes;

		while (bytes > share && bytes > DEEP_RING_BYTES)
			bytes /= 2;
		if (perf->used_bytes < perf->budget_bytes / 4 * 3)
			resize(perf, thread, bytes <= share ? bytes : SMALL_RING_BYTES, sink);
	} else if (!thread->ring.page) {
		update_ringless(perf, roster, thread, sink);
	} else if (thread->ran_ns && perf_counters_are_starved(&thread->ring.counters, thread->tid)) {
		drop_counters(perf, roster, sink);
	}
}

int64_t perf_drain(struct perf_sampler *perf, struct roster *roster, struct sink *sink)
{
	int64_t within_ns = DRAIN_EVERY_NS;

	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++)
		if (thread->ring.page && perf_ring_drain(&thread->ring, sink, perf->scratch))
			thread->sampled_ns = sink->now_ns;
	for (struct sampled_thread *thread = roster->threads; thread < roster_end(roster); thread++) {
		if (thread->sampled_ns != sink->now_ns || thread->has_ended)
			continue;
		if (thread->ring.bytes < perf->full_ring_bytes)
			enlarge(perf, roster, thread, sink);
		if (thread->ring.page)
			within_ns = MIN(within_ns, holds_ns(perf, thread->ring.bytes, thread->ring.stack_bytes) / 3);
	}
	return MAX(within_ns, NS_PER_MS);
}
