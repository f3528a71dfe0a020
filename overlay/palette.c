#include "overlay/palette.h"

/* Those who lack one kind of cone still see lightness and one axis of hue, so colours that share a hue for them differ
 * in lightness. */
static const uint32_t cause_colours[CAUSE_COUNT] = {
	/* The common causes, which lie furthest apart. */
	[CAUSE_PIPELINE] = 0xFE9900,
	[CAUSE_GPU] = 0x1BE0A7,
	[CAUSE_CPU] = 0x4F99FC,
	[CAUSE_FILE] = 0xFFDB00,
	[CAUSE_RESOURCE] = 0xCF58B6,
	[CAUSE_LOCK] = 0xE64212,
	[CAUSE_SLEEP] = 0xBEB7FF,
	[CAUSE_PRESENT] = 0x248370,
	[CAUSE_PREEMPTED] = 0x8845EF,
	[CAUSE_PAGING] = 0xFFFAD5,
	/* The rarer ones. */
	[CAUSE_SUBMIT] = 0x54EAFF,
	[CAUSE_SWAPCHAIN] = 0x95BE5E,
	[CAUSE_PACING] = 0x6A7E9B,
	[CAUSE_HANDOFF] = 0xB0835A,
	[CAUSE_STOPPED] = 0xC7F8FF,
	[CAUSE_OVERLAY] = 0xFD96D7,
	[CAUSE_UNATTRIBUTED] = 0x9A9A9A,
};

struct colour palette_cause(enum cause cause)
{
	uint32_t rgb = cause_colours[cause];

	return (struct colour){ rgb >> 16, (rgb >> 8) & 0xFF, rgb & 0xFF, 255 };
}
