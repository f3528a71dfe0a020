/* Checks the optional libraries, and the sampler. */
#include <stddef.h>

#include "base/macros.h"
#include "base/units.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/verdict.h"
#include "os/sampler/sampler.h"

static const struct need {
	const char *topic, *library, *purpose;
	size_t offset; /* The offset of the library's flag in struct trial. */
	enum package package;
} needs[] = {
	{ "Hotkeys", "libwayland-client", "hotkeys under Wayland", offsetof(struct trial, has_wayland), PACKAGE_WAYLAND },
	{ "Hotkeys", "libxkbcommon", "hotkeys under Wayland", offsetof(struct trial, has_xkbcommon), PACKAGE_XKBCOMMON },
	{ "Profile", "libdw", "whole call stacks", offsetof(struct trial, has_libdw), PACKAGE_LIBDW },
};

static void print_missing(const struct trial *trial, bool is_32_bit_on_64)
{
	for (const struct need *need = needs; need < needs + COUNT_OF(needs); need++) {
		if (((const unsigned char *)trial)[need->offset])
			continue;
		verdict_print(VERDICT_NOTE, need->topic, "Without %s, %sgames have no %s.", need->library,
		              is_32_bit_on_64 ? "32-bit " : "", need->purpose);
		verdict_print_install(need->package, is_32_bit_on_64);
	}
}

void check_libraries(const struct trial *native, const struct trial *trial_32)
{
	if (native->has_wayland && native->has_xkbcommon)
		verdict_print(VERDICT_OK, "Hotkeys", "The libraries for Wayland are there. X11 needs none.");
	print_missing(native, false);
	if (trial_32 && trial_32->gpu_count)
		print_missing(trial_32, true);
	if (native->has_libdw)
		verdict_print(VERDICT_OK, "Profile", "libdw, which unwinds stacks, is there.");
}

void check_samplers(void)
{
	const char *problem;
	struct sampler *sampler = sampler_create(2 * NS_PER_MS, &problem);

	if (sampler)
		verdict_print(VERDICT_OK, "Profile", "The sampler can use perf events.");
	else
		verdict_print(VERDICT_NOTE, "Profile", "A profile will have only waits, and no running code: %s.", problem);
	sampler_destroy(sampler);
}
