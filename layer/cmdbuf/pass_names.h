/* Names for render passes: the game's debug names where it gave any, else a description of the attachments, such as
 * "pass 1920x1080 RGBA16F+D32F clear". Any of the game's threads; nothing here allocates, formats or waits. */
#pragma once

#include "layer/cmdbuf/pass_objects.h"

/* All that a name is made from. Equal passes have equal bytes. */
struct pass_key {
	char given[ZONE_NAME_BYTES]; /* Empty if the game named nothing. */
	uint32_t width, height;
	struct attachments attachments;
};

struct pass_facts {
	struct pass_key key;
	uint32_t layers;
	bool is_known; /* If not, the view masks are not either, and no query may go inside the pass. */
	/* The bits in each subpass's view mask, or 0 without multiview. The last has the most of all from there on. */
	uint8_t views[PASS_SUBPASSES_MAX];
};

void pass_learn(struct device *device, const VkRenderPassBeginInfo *begin, struct pass_facts *facts);
void pass_learn_rendering(struct device *device, const VkRenderingInfo *rendering, struct pass_facts *facts);

/* For our own threads. */
void pass_name(const struct pass_key *key, char name[ZONE_NAME_BYTES]);
