#include "os/threads/stops.h"

#include <sys/resource.h>

#include "base/clock.h"
#include "base/macros.h"

#define LATE_NS (2 * NS_PER_MS)
#define STANDSTILL_NS (6 * NS_PER_MS)
#define SUSPEND_NS (50 * NS_PER_MS)

static struct rusage own_usage(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage;
}

bool stops_before_sleep(struct stop_detector *detector, struct interval *standstill)
{
	long switches_after_sleep = detector->switches + 1;
	int64_t boot_ns = clock_read_ns(CLOCK_BOOTTIME);

	detector->slept_at_ns = clock_now_ns();
	detector->suspended_ns = boot_ns - detector->slept_at_ns;

	struct rusage usage = own_usage();

	detector->switches = usage.ru_nvcsw;
	detector->faults = usage.ru_minflt + usage.ru_majflt;
	*standstill = (struct interval){ detector->woke_at_ns, detector->slept_at_ns };
	return detector->woke_at_ns && detector->slept_at_ns - detector->woke_at_ns > STANDSTILL_NS &&
	       detector->switches > switches_after_sleep;
}

bool stops_after_sleep(struct stop_detector *detector, int64_t deadline_ns, struct interval *stop)
{
	int64_t now_ns = clock_now_ns();

	detector->woke_at_ns = now_ns;
	if (now_ns - deadline_ns < LATE_NS)
		return false;

	struct rusage usage = own_usage();
	/* A sleep causes one voluntary context switch. A stop wakes the thread and causes a second. So does a page fault
	 * while the game forks, which is why the fault count must be unchanged. */
	bool was_woken = usage.ru_nvcsw - detector->switches >= 2 && usage.ru_minflt + usage.ru_majflt == detector->faults;

	if (!was_woken && clock_read_ns(CLOCK_BOOTTIME) - clock_now_ns() - detector->suspended_ns < SUSPEND_NS)
		return false;
	detector->switches++;
	*stop = (struct interval){ (detector->slept_at_ns + MAX(deadline_ns, detector->slept_at_ns)) / 2, now_ns };
	return true;
}
