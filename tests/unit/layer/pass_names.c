#include "layer/cmdbuf/pass_names.h"

#include "layer/cmdbuf/pass_objects.h"
#include "tests/unit/unit.h"

static struct device device;
/* Each handle is the address of one of these objects. */
static char objects[64];
static size_t objects_made;

#if VK_USE_64_BIT_PTR_DEFINES
#define NEW(type) ((type)&objects[objects_made++])
#else
#define NEW(type) ((type)(uintptr_t)&objects[objects_made++])
#endif

static VkImageView view_of(VkImage image, VkFormat format)
{
	VkImageView view = NEW(VkImageView);

	pass_object_add_view(&device, &(VkImageViewCreateInfo){ .image = image, .format = format }, view);
	return view;
}

static VkImage target(VkSampleCountFlagBits samples)
{
	VkImage image = NEW(VkImage);

	pass_object_add_image(
		&device, &(VkImageCreateInfo){ .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, .samples = samples }, image);
	return image;
}

static VkRenderingAttachmentInfo attachment(VkFormat format)
{
	return (VkRenderingAttachmentInfo){ .imageView = view_of(target(1), format) };
}

static const char *name_of(const struct pass_info *facts)
{
	static char name[ZONE_NAME_BYTES];

	pass_names_format(&facts->key, name);
	return name;
}

static const char *rendering_name(const VkRenderingAttachmentInfo *colors, uint32_t count,
                                  const VkRenderingAttachmentInfo *depth)
{
	VkRenderingInfo info = { .renderArea.extent = { 640, 480 },
		                     .colorAttachmentCount = count,
		                     .pColorAttachments = colors,
		                     .pDepthAttachment = depth };
	struct pass_info facts;

	pass_names_describe_rendering(&device, &info, &facts);
	return name_of(&facts);
}

TEST(an_unnamed_rendering_is_told_by_its_attachments)
{
	VkRenderingAttachmentInfo colors[] = { attachment(VK_FORMAT_R8G8B8A8_SRGB), attachment(VK_FORMAT_R8G8B8A8_SRGB),
		                                   attachment(VK_FORMAT_A2B10G10R10_UNORM_PACK32),
		                                   attachment(VK_FORMAT_R16G16_SFLOAT), attachment(VK_FORMAT_R32_UINT) };
	VkRenderingAttachmentInfo depth = attachment(VK_FORMAT_D24_UNORM_S8_UINT),
							  shadow = attachment(VK_FORMAT_D32_SFLOAT);
	VkRenderingAttachmentInfo smooth = { .imageView = view_of(target(4), VK_FORMAT_B10G11R11_UFLOAT_PACK32) };
	VkRenderingAttachmentInfo unknown = { .imageView = NEW(VkImageView) };

	shadow.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
	assert_string_equal(rendering_name(colors, 5, &depth), "pass 640x480 2xRGBA8+A2B10G10R10+RG16F+1 more+D24S8");
	assert_string_equal(rendering_name(&colors[4], 1, NULL), "pass 640x480 R32I");
	assert_string_equal(rendering_name(NULL, 0, &shadow), "depth 640x480 D32F clear");
	assert_string_equal(rendering_name(&smooth, 1, NULL), "pass 640x480 B10G11R11F 4x MSAA");
	assert_string_equal(rendering_name(&unknown, 1, &unknown), "pass 640x480 colour+depth");
}

TEST(a_rendering_takes_its_targets_name_unless_that_is_the_screen)
{
	VkImage image = target(1), screen = NEW(VkImage);
	VkRenderingAttachmentInfo color = { .imageView = view_of(image, VK_FORMAT_R8_UNORM) };

	pass_object_name(&device, VK_OBJECT_TYPE_IMAGE, HANDLE_BITS(image), "bloom\033");
	assert_string_equal(rendering_name(&color, 1, NULL), "bloom\uFFFD");
	pass_object_name(&device, VK_OBJECT_TYPE_IMAGE_VIEW, HANDLE_BITS(color.imageView), "bloom, level 2");
	assert_string_equal(rendering_name(&color, 1, NULL), "bloom, level 2");
	pass_object_add_swapchain_image(&device, screen);
	pass_object_name(&device, VK_OBJECT_TYPE_IMAGE, HANDLE_BITS(screen), "back buffer 1");
	color.imageView = view_of(screen, VK_FORMAT_B8G8R8A8_UNORM);
	assert_string_equal(rendering_name(&color, 1, NULL), "screen 640x480 BGRA8");
}

TEST(a_render_pass_is_named_by_itself_then_its_framebuffer_and_tells_its_views)
{
	VkAttachmentDescription attachments[] = { { .format = VK_FORMAT_R16G16B16A16_SFLOAT, .samples = 1 },
		                                      { .format = VK_FORMAT_R8_UNORM, .samples = 1 } };
	VkAttachmentReference first = { 0 };
	VkSubpassDescription subpass = { .colorAttachmentCount = 1, .pColorAttachments = &first };
	VkSubpassDescription subpasses[] = { subpass, subpass };
	uint32_t masks[] = { 0x3, 0xD };
	VkRenderPassMultiviewCreateInfo multiview = { .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
		                                          .subpassCount = 2,
		                                          .pViewMasks = masks };
	VkRenderPassCreateInfo info = { .pNext = &multiview,
		                            .attachmentCount = 2,
		                            .pAttachments = attachments,
		                            .subpassCount = 2,
		                            .pSubpasses = subpasses };
	VkRenderPassBeginInfo begin = { .renderPass = NEW(VkRenderPass),
		                            .framebuffer = NEW(VkFramebuffer),
		                            .renderArea.extent = { 8, 4 } };
	struct pass_info facts;

	pass_object_add_pass(&device, &info, begin.renderPass);
	pass_object_add_framebuffer(&device, &(VkFramebufferCreateInfo){ .layers = 1 }, begin.framebuffer);
	pass_names_describe(&device, &begin, &facts);
	assert_string_equal(name_of(&facts), "pass 8x4 RGBA16F");
	assert_true(facts.is_known);
	assert_memory_equal(facts.views, ((uint8_t[]){ 2, 3, 0 }), 3);

	pass_object_name(&device, VK_OBJECT_TYPE_FRAMEBUFFER, HANDLE_BITS(begin.framebuffer), "eyes");
	pass_names_describe(&device, &begin, &facts);
	assert_string_equal(name_of(&facts), "eyes");
	pass_object_name(&device, VK_OBJECT_TYPE_RENDER_PASS, HANDLE_BITS(begin.renderPass), "opaque");
	pass_names_describe(&device, &begin, &facts);
	assert_string_equal(name_of(&facts), "opaque");

	pass_object_forget(&device, VK_OBJECT_TYPE_RENDER_PASS, HANDLE_BITS(begin.renderPass));
	pass_names_describe(&device, &begin, &facts);
	assert_false(facts.is_known);
	pass_object_add_pass(&device, &info, begin.renderPass);
	pass_names_describe(&device, &begin, &facts);
	assert_string_equal(name_of(&facts), "eyes");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_unnamed_rendering_is_told_by_its_attachments),
		cmocka_unit_test(a_rendering_takes_its_targets_name_unless_that_is_the_screen),
		cmocka_unit_test(a_render_pass_is_named_by_itself_then_its_framebuffer_and_tells_its_views),
	};

	pass_objects_enable();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
