/* Hooks for labels, passes and the game's queries. They are installed only with `zones` or `counters`. */
#include "layer/cmdbuf/cmdbuf_zones.h"
#include "layer/timing/step_log.h"

/* Debug utils are an instance extension, so the device may lack them. Some games call them without enabling them. */
#define NEXT_UTILS(device, name) ((device)->vk.name ? (device)->vk.name : (device)->instance->vk.name)

static struct command_buffer *buffer_with_steps(VkCommandBuffer handle)
{
	struct command_buffer *buffer = command_buffer_of(handle);

	return buffer && buffer->markers.query_allocator ? buffer : NULL;
}

/* The expressions `before` and `after` are evaluated only if the buffer has steps. */
#define COMMAND_HOOK(name, next, parameters, arguments, before, after) \
	static VKAPI_ATTR void VKAPI_CALL hook_##name parameters \
	{ \
		const struct device *device = device_of(handle); \
		struct command_buffer *buffer = buffer_with_steps(handle); \
\
		if (buffer) \
			(void)(before); \
		if (next) \
			(next) arguments; /* NOLINT(bugprone-macro-parentheses) */ \
		if (buffer) \
			(void)(after); \
	}
#define DEVICE_HOOK(name, ...) COMMAND_HOOK(name, device->vk.name, __VA_ARGS__)
#define UTILS_HOOK(name, ...) COMMAND_HOOK(name, NEXT_UTILS(device, name), __VA_ARGS__)

UTILS_HOOK(CmdBeginDebugUtilsLabelEXT, (VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label), (handle, label),
           cmdbuf_zones_open_label(buffer, label->pLabelName), 0)
UTILS_HOOK(CmdEndDebugUtilsLabelEXT, (VkCommandBuffer handle), (handle), 0, cmdbuf_zones_close_label(buffer))
DEVICE_HOOK(CmdDebugMarkerBeginEXT, (VkCommandBuffer handle, const VkDebugMarkerMarkerInfoEXT *marker),
            (handle, marker), cmdbuf_zones_open_label(buffer, marker->pMarkerName), 0)
DEVICE_HOOK(CmdDebugMarkerEndEXT, (VkCommandBuffer handle), (handle), 0, cmdbuf_zones_close_label(buffer))

#define QUEUE_HOOK(name, parameters, arguments, logging) \
	static VKAPI_ATTR void VKAPI_CALL hook_##name parameters \
	{ \
		struct device *device = device_of(handle); \
		const struct queue *queue = queue_of(device, handle); \
		PFN_vk##name next = NEXT_UTILS(device, name); \
\
		if (queue && queue->step_log) \
			(logging); \
		if (next) \
			next arguments; \
	}

QUEUE_HOOK(QueueBeginDebugUtilsLabelEXT, (VkQueue handle, const VkDebugUtilsLabelEXT *label), (handle, label),
           step_log_open_label(queue->step_log, label->pLabelName))
QUEUE_HOOK(QueueEndDebugUtilsLabelEXT, (VkQueue handle), (handle), step_log_close_label(queue->step_log))

static void before_render_pass(struct command_buffer *buffer, const VkRenderPassBeginInfo *begin)
{
	struct pass_info pass;

	pass_names_describe(buffer->device, begin, &pass);
	cmdbuf_zones_before_pass(buffer, &pass, 0);
}

static void before_rendering(struct command_buffer *buffer, const VkRenderingInfo *rendering)
{
	struct pass_info pass;

	pass_names_describe_rendering(buffer->device, rendering, &pass);
	cmdbuf_zones_before_pass(buffer, &pass, rendering->flags);
}

static void enter_subpass(struct command_buffer *buffer, VkSubpassContents contents)
{
	cmdbuf_zones_enter_subpass(buffer, contents == VK_SUBPASS_CONTENTS_INLINE);
}

#define END_PASS_HOOK(name, parameters, arguments) \
	DEVICE_HOOK(name, parameters, arguments, cmdbuf_zones_before_pass_end(buffer), cmdbuf_zones_after_pass(buffer))

DEVICE_HOOK(CmdBeginRenderPass,
            (VkCommandBuffer handle, const VkRenderPassBeginInfo *begin, VkSubpassContents contents),
            (handle, begin, contents), before_render_pass(buffer, begin), enter_subpass(buffer, contents))
DEVICE_HOOK(CmdNextSubpass, (VkCommandBuffer handle, VkSubpassContents contents), (handle, contents),
            cmdbuf_zones_leave_subpass(buffer), enter_subpass(buffer, contents))
END_PASS_HOOK(CmdEndRenderPass, (VkCommandBuffer handle), (handle))

#define PASS_HOOKS(suffix) \
	DEVICE_HOOK(CmdBeginRenderPass2##suffix, \
	            (VkCommandBuffer handle, const VkRenderPassBeginInfo *begin, const VkSubpassBeginInfo *subpass), \
	            (handle, begin, subpass), before_render_pass(buffer, begin), enter_subpass(buffer, subpass->contents)) \
	DEVICE_HOOK(CmdNextSubpass2##suffix, \
	            (VkCommandBuffer handle, const VkSubpassBeginInfo *subpass, const VkSubpassEndInfo *end), \
	            (handle, subpass, end), cmdbuf_zones_leave_subpass(buffer), enter_subpass(buffer, subpass->contents)) \
	END_PASS_HOOK(CmdEndRenderPass2##suffix, (VkCommandBuffer handle, const VkSubpassEndInfo *end), (handle, end)) \
	DEVICE_HOOK( \
		CmdBeginRendering##suffix, (VkCommandBuffer handle, const VkRenderingInfo *rendering), (handle, rendering), \
		before_rendering(buffer, rendering), \
		cmdbuf_zones_enter_subpass(buffer, !(rendering->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT))) \
	END_PASS_HOOK(CmdEndRendering##suffix, (VkCommandBuffer handle), (handle))

PASS_HOOKS()
PASS_HOOKS(KHR)
END_PASS_HOOK(CmdEndRendering2EXT, (VkCommandBuffer handle, const void *end), (handle, end))
END_PASS_HOOK(CmdEndRendering2KHR, (VkCommandBuffer handle, const void *end), (handle, end))

DEVICE_HOOK(CmdBeginQuery, (VkCommandBuffer handle, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags),
            (handle, pool, query, flags), cmdbuf_zones_before_query(buffer, pool, query), 0)
DEVICE_HOOK(CmdEndQuery, (VkCommandBuffer handle, VkQueryPool pool, uint32_t query), (handle, pool, query), 0,
            cmdbuf_zones_after_query(buffer, pool, query))
DEVICE_HOOK(CmdBeginQueryIndexedEXT,
            (VkCommandBuffer handle, VkQueryPool pool, uint32_t query, VkQueryControlFlags flags, uint32_t index),
            (handle, pool, query, flags, index), cmdbuf_zones_before_query(buffer, pool, query), 0)
DEVICE_HOOK(CmdEndQueryIndexedEXT, (VkCommandBuffer handle, VkQueryPool pool, uint32_t query, uint32_t index),
            (handle, pool, query, index), 0, cmdbuf_zones_after_query(buffer, pool, query))

const struct hook zone_hooks[] = {
	HOOK(CmdBeginDebugUtilsLabelEXT),
	HOOK(CmdEndDebugUtilsLabelEXT),
	HOOK(CmdDebugMarkerBeginEXT),
	HOOK(CmdDebugMarkerEndEXT),
	HOOK(QueueBeginDebugUtilsLabelEXT),
	HOOK(QueueEndDebugUtilsLabelEXT),
	HOOK(CmdBeginRenderPass),
	HOOK_WITH_KHR(CmdBeginRenderPass2),
	HOOK(CmdNextSubpass),
	HOOK_WITH_KHR(CmdNextSubpass2),
	HOOK(CmdEndRenderPass),
	HOOK_WITH_KHR(CmdEndRenderPass2),
	HOOK_WITH_KHR(CmdBeginRendering),
	HOOK_WITH_KHR(CmdEndRendering),
	HOOK(CmdEndRendering2EXT),
	HOOK(CmdEndRendering2KHR),
	HOOK(CmdBeginQuery),
	HOOK(CmdEndQuery),
	HOOK(CmdBeginQueryIndexedEXT),
	HOOK(CmdEndQueryIndexedEXT),
	{ 0 },
};
