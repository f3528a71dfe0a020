#include "overlay/palette.h"

/* Those who lack one kind of cone still see lightness and one axis of hue, so colours that share a hue for them differ
 * in lightness. The first ten are the common causes, and lie furthest apart. */
static const uint32_t cause_colours[CAUSE_COUNT] = {
	[CAUSE_PIPELINE] = 0xFF9A1F,     [CAUSE_GPU] = 0x3DDC97,       [CAUSE_CPU] = 0x4A9DFF,
	[CAUSE_FILE] = 0xFFF04D,         [CAUSE_RESOURCE] = 0xD9539B,  [CAUSE_LOCK] = 0xE03A2A,
	[CAUSE_SLEEP] = 0xC9BFFF,        [CAUSE_PRESENT] = 0x2A9088,   [CAUSE_PREEMPTED] = 0x8A50F0,
	[CAUSE_PAGING] = 0xFFDCC8,

	[CAUSE_SUBMIT] = 0x40E0FF,       [CAUSE_SWAPCHAIN] = 0x9CB030, [CAUSE_PACING] = 0x6A80B0,
	[CAUSE_HANDOFF] = 0xB08050,      [CAUSE_STOPPED] = 0xE0F8FF,   [CAUSE_OVERLAY] = 0xFF90D0,
	[CAUSE_UNATTRIBUTED] = 0x9A9A9A,
};

struct colour palette_cause(enum cause cause)
{
	uint32_t rgb = cause_colours[cause];

	return (struct colour){ rgb >> 16, (rgb >> 8) & 0xFF, rgb & 0xFF, 255 };
}
