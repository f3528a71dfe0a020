#include "tests/game/tell.h"

#include <err.h>
#include <string.h>
#include <sys/socket.h>

#include "base/macros.h"
#include "base/units.h"
#include "include/culprit.h"

#define MIB (UINT64_C(1) << 20)
#define SECOND_PART_FRAME 40
#define FIRST_HOSTILE_FRAME 10
#define TOO_DEEP 100
#define FLOOD_CALLS 20000
/* Within the usual limit of 1,024 descriptors. */
#define LEAKS_MAX 600

void tell_outside_vulkan(const struct options *options, const char *message)
{
	if (!options->tells)
		return;
	culprit_zone_begin("outside");
	culprit_message(message);
	culprit_zone_end();
}

static void tell_plainly(unsigned number)
{
	if (number == 1) {
		culprit_segment("warm-up");
		culprit_scene("harbour");
		culprit_message("hello from the game");
		culprit_size("texture cache", 64 * MIB);
		culprit_alloc("particles", 3 * MIB);
	} else if (number == SECOND_PART_FRAME) {
		culprit_segment("battle");
		culprit_scene("castle");
		culprit_message("the gates are open");
	}
	culprit_zone_begin("update");
	culprit_zone_begin("physics");
	culprit_alloc("particles", 4096);
	culprit_mark("chunks", NS_PER_MS / 10, 2, 1000);
	culprit_free("particles", 4096);
	culprit_zone_end();
	culprit_zone_end();
}

static void tell_name(const char *name)
{
	culprit_segment(name);
	culprit_scene(name);
	culprit_message(name);
	culprit_zone_begin(name);
	culprit_mark(name, INT64_MIN, UINT64_MAX, UINT64_MAX);
	culprit_mark(name, INT64_MAX, 0, 0);
	culprit_size(name, MIB);
	culprit_free(name, UINT64_MAX);
	culprit_alloc(name, 1);
	culprit_zone_end();
}

static void tell_awkwardly(unsigned step)
{
	static char long_name[100000];
	const char *const names[] = {
		"</script><b>bold</b>",
		"\"quoted\", with a comma",
		"=1+1",
		"../../escape",
		"bell\a\x1b[31m\nline",
		"bad \xff\xc0 bytes",
		"%s%n",
		"",
		NULL,
		long_name,
	};

	for (size_t i = 0; !long_name[sizeof(long_name) - 3] && i + 2 < sizeof(long_name); i += 2) {
		long_name[i] = '\xc3';
		long_name[i + 1] = '\xa9';
	}
	if (step < COUNT_OF(names)) {
		tell_name(names[step]);
	} else if (step == COUNT_OF(names)) {
		for (int i = 0; i < TOO_DEEP; i++)
			culprit_zone_begin("deep");
		for (int i = 0; i < 2 * TOO_DEEP; i++)
			culprit_zone_end();
	}
}

static void flood(void)
{
	for (int i = 0; i < FLOOD_CALLS; i++) {
		culprit_zone_begin("flood");
		culprit_mark("flood", 1, 1, 1);
		culprit_zone_end();
	}
}

static void leak(struct kit_gpu *gpu, unsigned number)
{
	if (socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) < 0)
		err(EXIT_FAILURE, "cannot leak a socket");
	kit_hoard_image(gpu);
	culprit_size("leaky cache", number * MIB);
}

void tell_frame(const struct options *options, struct kit_gpu *gpu, unsigned number)
{
	if (options->floods)
		flood();
	if (options->tells)
		tell_plainly(number);
	if (options->hostile && number >= FIRST_HOSTILE_FRAME)
		tell_awkwardly(number - FIRST_HOSTILE_FRAME);
	if (options->leaks && number <= LEAKS_MAX)
		leak(gpu, number);
}
