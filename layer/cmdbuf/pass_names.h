/* Names a render pass by the game's debug names, or else by its attachments, as in "pass 1920x1080 RGBA16F+D32F clear".
 * The describe functions run on the game's threads, and never allocate, format or wait. */
#pragma once

#include "layer/cmdbuf/pass_objects.h"

/* Everything that a pass's name is made from. Equal passes have equal bytes. */
struct pass_key {
	char given[ZONE_NAME_BYTES]; /* Empty if the game named nothing. */
	uint32_t width, height;
	struct attachments attachments;
};

struct pass_info {
	struct pass_key key;
	uint32_t layers;
	bool is_known; /* If false, the view masks are unknown, and no query may go inside the pass. */
	/* The number of views of each subpass, or 0 without multiview. The last entry is the maximum of all later ones. */
	uint8_t views[PASS_SUBPASSES_MAX];
};

void pass_names_describe(struct device *device, const VkRenderPassBeginInfo *begin, struct pass_info *info);
void pass_names_describe_rendering(struct device *device, const VkRenderingInfo *rendering, struct pass_info *info);

/* Not for the game's threads, since it formats text. */
void pass_names_format(const struct pass_key *key, char name[ZONE_NAME_BYTES]);
