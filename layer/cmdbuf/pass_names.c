#include "layer/cmdbuf/pass_names.h"

#include <string.h>

#include "base/text.h"

static const struct pass_object *find_view(const struct device *device, VkImageView view)
{
	return pass_object_find(device, VK_OBJECT_TYPE_IMAGE_VIEW, HANDLE_BITS(view));
}

/* Sets the pass's name from the object, unless the pass already has a name. */
static void take_name(struct pass_key *key, const struct pass_object *object)
{
	if (object && !key->given[0])
		memcpy(key->given, object->name, sizeof(key->given));
}

/* A swapchain's images alternate, so their names would split one pass into several. */
static void take_target_name(const struct device *device, struct pass_key *key, const struct pass_object *view)
{
	if (!view || key->attachments.presents)
		return;
	take_name(key, view);
	take_name(key, pass_object_find(device, VK_OBJECT_TYPE_IMAGE, view->target));
}

static void begin_info(struct pass_info *info, VkRect2D area)
{
	memset(info, 0, sizeof(*info));
	info->key.width = area.extent.width;
	info->key.height = area.extent.height;
	info->layers = 1;
}

void pass_names_describe(struct device *device, const VkRenderPassBeginInfo *begin, struct pass_info *info)
{
	const struct pass_object *pass =
		pass_object_find(device, VK_OBJECT_TYPE_RENDER_PASS, HANDLE_BITS(begin->renderPass));
	const struct pass_object *framebuffer =
		pass_object_find(device, VK_OBJECT_TYPE_FRAMEBUFFER, HANDLE_BITS(begin->framebuffer));
	const VkRenderPassAttachmentBeginInfo *imageless =
		chain_find(begin->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
	const struct pass_object *target = NULL;
	struct pass_key *key = &info->key;

	begin_info(info, begin->renderArea);
	if (pass) {
		info->is_known = true;
		memcpy(info->views, pass->views, sizeof(info->views));
		key->attachments = pass->attachments;
	}
	if (framebuffer) {
		info->layers = MAX(framebuffer->layers, 1);
		key->attachments.presents = framebuffer->attachments.presents;
		target = pass_object_find(device, VK_OBJECT_TYPE_IMAGE_VIEW, framebuffer->target);
	}
	for (uint32_t i = 0; imageless && i < imageless->attachmentCount; i++) {
		const struct pass_object *view = find_view(device, imageless->pAttachments[i]);

		target = target ? target : view;
		key->attachments.presents |= view && view->attachments.presents;
	}
	take_name(key, pass);
	if (!key->attachments.presents)
		take_name(key, framebuffer);
	take_target_name(device, key, target);
}

/* Returns the attachment's view, or NULL if the attachment is unused. */
static const struct pass_object *describe_attachment(const struct device *device,
                                                     const VkRenderingAttachmentInfo *attachment, bool is_depth,
                                                     struct attachments *attachments)
{
	static const struct pass_object unknown;

	if (!attachment || !attachment->imageView)
		return NULL;

	const struct pass_object *view = find_view(device, attachment->imageView);
	const struct pass_object *resolved =
		attachment->resolveMode ? find_view(device, attachment->resolveImageView) : NULL;

	view = view ? view : &unknown;
	attachments_add(attachments, is_depth, view->attachments.formats[0], view->attachments.samples, attachment->loadOp);
	attachments->presents |= view->attachments.presents || (resolved && resolved->attachments.presents);
	return view;
}

void pass_names_describe_rendering(struct device *device, const VkRenderingInfo *rendering, struct pass_info *info)
{
	struct attachments *attachments = &info->key.attachments;
	const struct pass_object *target = NULL, *view;

	begin_info(info, rendering->renderArea);
	info->is_known = true;
	info->views[0] = __builtin_popcount(rendering->viewMask);
	info->layers = rendering->viewMask ? 1 : MAX(rendering->layerCount, 1);
	for (uint32_t i = 0; i < rendering->colorAttachmentCount; i++) {
		view = describe_attachment(device, &rendering->pColorAttachments[i], false, attachments);
		target = target ? target : view;
	}
	view = describe_attachment(device, rendering->pDepthAttachment, true, attachments);
	if (!view)
		view = describe_attachment(device, rendering->pStencilAttachment, true, attachments);
	take_target_name(device, &info->key, target ? target : view);
}

/* Writes a format's short name: VK_FORMAT_R16G16B16A16_SFLOAT is RGBA16F, and VK_FORMAT_D24_UNORM_S8_UINT is D24S8. */
static void add_format(struct text *text, VkFormat format)
{
	const char *name = format_name(format) + strlen("VK_FORMAT_");
	char letters[8], bits[8][4];
	size_t count = 0;
	bool is_even = true;

	for (const char *at = name; *at && count < COUNT_OF(letters);) {
		size_t digits = strspn(at + 1, "0123456789");

		if (digits && digits < sizeof(bits[0])) {
			letters[count] = *at;
			memcpy(bits[count], at + 1, digits);
			bits[count][digits] = '\0';
			is_even &= strcmp(bits[count], bits[0]) == 0;
			count++;
			at += 1 + digits;
		} else {
			at += strcspn(at, "_");
			at += *at == '_';
		}
	}
	for (size_t i = 0; i < count; i++)
		text_format(text, "%c%s", letters[i], !is_even || i + 1 == count ? bits[i] : "");
	if (strstr(name, "FLOAT"))
		text_add(text, "F");
	else if (strstr(name, "INT") && !strstr(name, "S8"))
		text_add(text, "I");
}

static void add_attachments(struct text *text, const struct attachments *attachments)
{
	size_t listed = MIN(attachments->colors, COUNT_OF(attachments->formats));
	const char *separator = " ";

	/* cppcheck-suppress knownConditionTrueFalse ; It takes the array for an empty one. */
	for (size_t i = 0, same; i < listed; i += same, separator = "+") {
		for (same = 1; i + same < listed && attachments->formats[i + same] == attachments->formats[i];)
			same++;
		text_add(text, separator);
		if (same > 1)
			text_format(text, "%zux", same);
		if (attachments->formats[i])
			add_format(text, attachments->formats[i]);
		else
			text_add(text, "colour");
	}
	if (attachments->colors > listed)
		text_format(text, "+%zu more", attachments->colors - listed);
	if (attachments->has_depth)
		text_add(text, separator);
	if (attachments->depth_format)
		add_format(text, attachments->depth_format);
	else if (attachments->has_depth)
		text_add(text, "depth");
}

void pass_names_format(const struct pass_key *key, char name[ZONE_NAME_BYTES])
{
	const struct attachments *attachments = &key->attachments;
	struct text text = text_on(name, ZONE_NAME_BYTES);

	if (key->given[0]) {
		text_add_plain(&text, key->given);
		return;
	}
	text_add(&text, attachments->presents                            ? "screen"
	                : !attachments->colors && attachments->has_depth ? "depth"
	                                                                 : "pass");
	text_format(&text, " %ux%u", key->width, key->height);
	add_attachments(&text, attachments);
	if (attachments->samples > 1)
		text_format(&text, " %ux MSAA", attachments->samples);
	if (attachments->clears)
		text_add(&text, " clear");
}
