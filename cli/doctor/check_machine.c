/* What the machine offers besides Vulkan. All of it is optional. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/units.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/verdict.h"
#include "os/sampler.h"

/* At this level a process may still sample its own code. */
#define PARANOID_MAX 2

static const struct need {
	const char *topic, *library, *purpose;
	size_t offset; /* Of its flag in struct trial. */
	enum package package;
} needs[] = {
	{ "Hotkeys", "libwayland-client", "hotkeys under Wayland", offsetof(struct trial, has_wayland), PACKAGE_WAYLAND },
	{ "Hotkeys", "libxkbcommon", "hotkeys under Wayland", offsetof(struct trial, has_xkbcommon), PACKAGE_XKBCOMMON },
	{ "Profile", "libdw", "whole call stacks", offsetof(struct trial, has_libdw), PACKAGE_LIBDW },
};

static void say_missing(const struct trial *trial, bool is_32_bit_on_64)
{
	for (const struct need *need = needs; need < needs + COUNT_OF(needs); need++) {
		if (((const unsigned char *)trial)[need->offset])
			continue;
		verdict_say(VERDICT_NOTE, need->topic, "Without %s, %sgames have no %s.", need->library,
		            is_32_bit_on_64 ? "32-bit " : "", need->purpose);
		verdict_install(need->package, is_32_bit_on_64);
	}
}

void check_libraries(const struct trial *native, const struct trial *trial_32)
{
	if (native->has_wayland && native->has_xkbcommon)
		verdict_say(VERDICT_OK, "Hotkeys", "The libraries for Wayland are there. X11 needs none.");
	say_missing(native, false);
	if (trial_32 && trial_32->gpu_count)
		say_missing(trial_32, true);
	if (native->has_libdw)
		verdict_say(VERDICT_OK, "Profile", "libdw, which unwinds stacks, is there.");
}

static char refusal[LOG_LINE_BYTES];

static void keep_refusal(const char *problem)
{
	const char *reason = strstr(problem, ": ");

	TEXT_COPY_PLAIN(refusal, reason ? reason + 2 : problem);
}

static bool can_sample(bool by_perf)
{
	log_divert(keep_refusal);

	struct sampler *sampler = sampler_create(by_perf, !by_perf, 2 * NS_PER_MS);
	bool works = sampler != NULL;

	sampler_destroy(sampler);
	log_divert(NULL);
	return works;
}

static bool is_paranoid(void)
{
	FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
	char level[16];
	bool is_above = file && fgets(level, sizeof(level), file) && strtol(level, NULL, 10) > PARANOID_MAX;

	if (file)
		fclose(file);
	return is_above;
}

void check_samplers(void)
{
	bool by_timer = can_sample(false);

	if (!by_timer)
		verdict_say(VERDICT_NOTE, "Profile", "The timer sampler does not work: %s.", refusal);
	if (can_sample(true)) {
		verdict_say(VERDICT_OK, "Profile", "The perf sampler works%s.",
		            by_timer ? ", and so does the timer sampler" : "");
		return;
	}
	verdict_say(VERDICT_NOTE, "Profile", "%s perf sampler does not%s: %s.",
	            by_timer ? "The timer sampler works, but the" : "The", by_timer ? "" : " work", refusal);
	if (is_paranoid())
		verdict_mend("sudo sysctl kernel.perf_event_paranoid=%d", PARANOID_MAX);
}
