#include "os/sampler/perf_counters.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/read_start.h"
#include "base/text.h"
#include "os/threads/tasks.h"

int perf_open_event(struct perf_event_attr *attributes, int32_t tid, int leader)
{
	attributes->size = sizeof(*attributes);
	attributes->exclude_kernel = attributes->exclude_hv = 1;
	attributes->use_clockid = 1;
	attributes->clockid = CLOCK_MONOTONIC;
	return (int)syscall(SYS_perf_event_open, attributes, tid, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

#define CHECK_EVERY_CPU_NS (50 * NS_PER_MS)

const struct counter_set processor_counters = {
	PERF_TYPE_HARDWARE,
	{ PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CACHE_REFERENCES, PERF_COUNT_HW_CACHE_MISSES,
	  PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_MISSES },
	CPU_EVENT_COUNT,
};

bool perf_counters_join(struct counter_group *group, const struct counter_set *set, int leader, int32_t tid)
{
	*group = (struct counter_group){ .leader = leader, .checked_cpu_ns = clock_read_ns(tasks_cpu_clock(tid)) };
	for (size_t i = 0; i < set->count; i++) {
		struct perf_event_attr attributes = { .type = set->type, .config = set->configs[i] };

		group->members[i] = perf_open_event(&attributes, tid, leader);
		if (group->members[i] < 0) {
			while (i-- > 0)
				close(group->members[i]);
			return false;
		}
	}
	group->count = set->count;
	return group->count > 0;
}

void perf_counters_close(struct counter_group *group)
{
	for (size_t i = 0; i < group->count; i++)
		close(group->members[i]);
	if (group->count)
		close(group->leader);
	group->count = 0;
}

/* Returns ABSENT if the group cannot be read, as when the kernel has put it in an error state. */
static int64_t read_running_ns(const struct counter_group *group)
{
	struct counter_reading reading;

	return read(group->leader, &reading, sizeof(reading)) > 0 ? (int64_t)reading.running_ns : ABSENT;
}

/* Returns 0 or an errno. A group may open and yet never run, because the kernel's watchdog holds a counter. */
static int try_set(const struct counter_set *set)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK, .read_format = COUNTER_READ_FORMAT, .disabled = 1
	};
	int leader = perf_open_event(&attributes, gettid(), -1);
	struct counter_group group;

	if (leader < 0)
		return errno;
	if (!perf_counters_join(&group, set, leader, gettid())) {
		int error = errno;

		close(leader);
		return error;
	}
	ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);

	bool runs = read_running_ns(&group) > 0;

	perf_counters_close(&group);
	return runs ? 0 : EBUSY;
}

/* On a hybrid processor, a group counts and samples on only one kind of core. The small cores are numbered last. */
static bool may_run_on_small_cores(void)
{
	char list[16];
	bool has_some = read_start("/sys/bus/event_source/devices/cpu_atom/cpus", 0, list, sizeof(list)) > 1;
	cpu_set_t allowed;

	if (!has_some || sched_getaffinity(getpid(), sizeof(allowed), &allowed) != 0)
		return has_some;
	for (long cpu = strtol(list, NULL, 10); cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed))
			return true;
	return false;
}

struct counter_set perf_counters_probe(const struct counter_set *wanted, struct sampling *sampling)
{
	struct text because = TEXT_ON(sampling->no_events_because);
	struct counter_set set = *wanted;
	int error = 0;

	if (set.type == PERF_TYPE_HARDWARE && may_run_on_small_cores()) {
		text_add(&because, "the processor has two kinds of core; keep the game on the fast ones with taskset");
		set.count = 0;
	}
	/* The counters are useful only in pairs, such as cache references and cache misses. */
	while (set.count && (error = try_set(&set)))
		set.count -= MIN(set.count, 2);
	if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
		text_add(&because, "the kernel offers no processor counters, as in most virtual machines");
	else if (error == EBUSY)
		text_add(&because, "another program is using the processor's counters");
	else if (error)
		text_format(&because, "the processor's counters cannot be opened: %s", strerror(error));
	sampling->cpu_events = (UINT32_C(1) << set.count) - 1;
	return set;
}

void perf_counters_take(struct counter_group *group, const struct counter_reading *reading, uint32_t *events)
{
	for (size_t i = 0; i < group->count; i++) {
		if (!group->has_gap)
			events[i] = (uint32_t)MIN(reading->totals[i] - group->totals[i], UINT32_MAX);
		group->totals[i] = reading->totals[i];
	}
	group->has_gap = false;
}

bool perf_counters_are_starved(struct counter_group *group, int32_t tid)
{
	if (!group->count)
		return false;

	int64_t cpu_ns = clock_read_ns(tasks_cpu_clock(tid)), ran_ns = cpu_ns - group->checked_cpu_ns;

	if (ran_ns < CHECK_EVERY_CPU_NS)
		return false;

	int64_t running_ns = read_running_ns(group), counted_ns = running_ns - group->checked_running_ns;

	group->checked_cpu_ns = cpu_ns;
	group->checked_running_ns = running_ns;
	return counted_ns < ran_ns * 3 / 4;
}
