#include "os/stops.h"

#include <sys/resource.h>

#include "base/clock.h"
#include "base/macros.h"

#define LATE_NS (2 * NS_PER_MS)
#define SUSPEND_NS (50 * NS_PER_MS)

static long voluntary_switches(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

void stops_before_sleep(struct stop_detector *detector)
{
	int64_t boot_ns = clock_read_ns(CLOCK_BOOTTIME);

	detector->slept_at_ns = clock_now_ns();
	detector->suspended_ns = boot_ns - detector->slept_at_ns;
	detector->switches = voluntary_switches();
}

bool stops_after_sleep(const struct stop_detector *detector, int64_t deadline_ns, struct interval *stop)
{
	int64_t now_ns = clock_now_ns();

	if (now_ns - deadline_ns < LATE_NS)
		return false;
	/* A sleep gives the processor up once. A stop wakes the thread, which gives it up again. */
	if (voluntary_switches() - detector->switches < 2 &&
	    clock_read_ns(CLOCK_BOOTTIME) - now_ns - detector->suspended_ns < SUSPEND_NS)
		return false;
	*stop = (struct interval){ (detector->slept_at_ns + MAX(deadline_ns, detector->slept_at_ns)) / 2, now_ns };
	return true;
}
