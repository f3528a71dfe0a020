/* Our state for the game's instances, devices, queues and swapchains.
 *
 * The game's threads find these with no lock, since Vulkan forbids destroying an object that is in use. Our own threads
 * use them only inside frontend.c, which makes destruction wait for them. */
#pragma once

#include "layer/cmdbuf/counted.h"
#include "layer/dispatch.h"
#include "layer/handle_map.h"
#include "layer/handle_notes.h"
#include "layer/hooks/object_counts.h"
#include "layer/hooks/signals.h"
#include "layer/swapchain/colour_space.h"
#include "layer/swapchain/display_log.h"
#include "os/input/wayland_seats.h"
#include "os/sensors/address.h"
#include "session/intake/pacer.h"

#define HUD_IMAGES_MAX 32
#define DISCARDED_SEMAPHORES_MAX (4 * HUD_IMAGES_MAX)

/* How the HUD is blended into a swapchain image. */
enum hud_method {
	HUD_BY_NOTHING,
	HUD_BY_QUAD,    /* The blending hardware, which is right only for plain sRGB. */
	HUD_BY_STORAGE, /* A compute shader, on the image itself. */
	HUD_BY_COPY,    /* A compute shader, on a copy of the HUD's rectangle that is then copied back. */
};

/* What is behind a surface. The part for another window system is zero. */
struct native_window {
	uint32_t x11;
	struct wayland_window wayland;
};

struct instance {
	VkInstance handle;
	struct instance_dispatch vk;
	bool active; /* If not, we only pass calls on. */
	uint32_t api_version;
	bool has_properties2_extension;
	char app[VK_MAX_DESCRIPTION_SIZE], engine[VK_MAX_DESCRIPTION_SIZE];
	struct handle_map surfaces; /* Of struct native_window. */
};

struct queue {
	VkQueue handle;
	struct device *device;
	uint32_t family;
	VkQueueFlags flags;
	uint32_t timestamp_bits;
	_Atomic bool wants_timer;
	_Atomic(struct gpu_timer *) timer;
	_Atomic bool timer_failed;
	struct step_log *step_log; /* NULL without zones or counters. */
};

/* What the physical device and the game's request leave us to work with. */
struct device_caps {
	VkPhysicalDeviceProperties properties;
	VkPhysicalDeviceMemoryProperties memory;
	char driver[2 * VK_MAX_DESCRIPTION_SIZE];
	PFN_vkGetPhysicalDeviceMemoryProperties2 read_budget; /* NULL without VK_EXT_memory_budget. */
	struct gpu_address address;
	bool calibrates;
	bool gives_feedback; /* On the making of pipelines. */
	bool has_hardware_counters;
	bool waits_for_presents; /* Our own thread may. */
	bool gives_present_ids;  /* We do, since the game has not asked to. */
	bool is_group;
};

struct device {
	VkDevice handle;
	VkPhysicalDevice physical;
	struct instance *instance;
	PFN_vkSetDeviceLoaderData set_loader_data;
	struct queue *queues; /* Those for graphics come first. The very first is taken for the main one. */
	uint32_t queue_count;
	_Atomic bool lost, presented;
	struct handle_map swapchains;
	_Atomic uint32_t swapchain_seekers; /* Threads that may have found a swapchain, and do not yet hold it. */
	_Atomic(VkSemaphore) discarded_semaphores[DISCARDED_SEMAPHORES_MAX]; /* See pre_present_submit.h. */
	_Atomic uint32_t discarded_count;
	bool has_imageless_framebuffers;
	struct handle_map widened_images; /* With those: the images that have usages of ours, and their swapchains. */
	struct device_dispatch vk;
	struct device_caps caps;
	struct hud_pipeline *hud_pipelines; /* The session thread's. */
	_Atomic int64_t allocated_bytes;    /* Of device-local memory. */
	struct handle_notes allocation_bytes;
	struct handle_notes fence_submitted_ns;
	struct signals signals;
	_Atomic uint64_t sleep_semaphore, sleep_value; /* The signal that ends the latest vkLatencySleepNV. */
	struct object_counts counts;
	/* Only while command buffers are followed. */
	struct counted_dispatch counted_vk;
	struct handle_notes command_pools;
	struct uploads *uploads;
	struct query_allocator *query_allocator; /* NULL without zones or counters. */
	struct counter_plan *counter_plan;
};

struct swapchain {
	struct device *device;
	uint32_t serial;
	uint64_t window;
	struct native_window native;
	VkSwapchainCreateFlagsKHR flags;
	VkFormat format;
	const struct colour_space *space;
	VkSurfaceTransformFlagBitsKHR transform;
	VkExtent2D extent; /* Of its images, which may lie on their side. */
	VkImageUsageFlags game_usage, added_usage;
	bool takes_quad;
	enum hud_method compute_method;
	VkImage images[HUD_IMAGES_MAX];
	uint32_t image_count;
	char no_hud_because[160]; /* Empty if it can have one. */
	char no_capture_because[160];
	_Atomic bool retired;
	VkPresentModeKHR present_mode;
	bool has_our_mode;
	struct pacer pacer;
	struct display_log display;
	/* What its presents have shown. */
	_Atomic(struct queue *) queue;
	_Atomic uint32_t presented_images;
	_Atomic uint32_t holders;
	_Atomic(struct hud_surface *) hud;
	_Atomic(struct capture_copy *) capture;
	_Atomic bool hud_failed;
};

extern struct handle_map instances, devices;
extern __attribute__((visibility("hidden"))) _Atomic uint32_t swapchains_in_use;

static inline struct instance *instance_of(const void *instance_or_physical_device)
{
	return handle_map_find(&instances, dispatch_key(instance_or_physical_device));
}

static inline struct device *device_of(const void *device_or_queue)
{
	return handle_map_find(&devices, dispatch_key(device_or_queue));
}

/* NULL if it is not known, and then its calls are only timed. */
static inline struct queue *queue_of(struct device *device, VkQueue handle)
{
	for (uint32_t i = 0; i < device->queue_count; i++)
		if (device->queues[i].handle == handle)
			return &device->queues[i];
	return NULL;
}

/* Makes our threads let go of the devices that the game left behind when it destroyed their instance. */
void device_abandon_all(const struct instance *instance);
void device_report_loss(struct device *device);

/* Every result that the driver gives the game passes through here. */
static inline VkResult device_checked(struct device *device, VkResult result)
{
	if (result == VK_ERROR_DEVICE_LOST)
		device_report_loss(device);
	return result;
}

/* Whether its driver draws on the processor. */
static inline bool device_is_software(const struct device *device)
{
	return device->caps.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

/* Keeps our state for a swapchain from being freed, even by a game that destroys the swapchain during a call on it.
 * NULL if it is not known. Never waits. */
static inline struct swapchain *swapchain_hold(struct device *device, VkSwapchainKHR handle)
{
	device->swapchain_seekers++;

	struct swapchain *swapchain = handle_map_find(&device->swapchains, HANDLE_BITS(handle));

	if (swapchain)
		swapchain->holders++;
	device->swapchain_seekers--;
	return swapchain;
}

static inline void swapchain_release(struct swapchain *swapchain)
{
	swapchain->holders--;
}

/* For one that has been taken out of its device's map. Once this is false, no thread can reach it. */
static inline bool swapchain_may_be_held(const struct swapchain *swapchain)
{
	/* In this order, since a seeker becomes a holder. */
	return swapchain->device->swapchain_seekers || swapchain->holders;
}

/* Whether just one swapchain is in use, in the whole process. */
static inline bool swapchain_is_alone(void)
{
	return atomic_load_explicit(&swapchains_in_use, memory_order_relaxed) <= 1;
}

/* It will present no more. Accepts NULL. */
void swapchain_retire(struct swapchain *swapchain);
/* For one that the game left behind. Takes a struct swapchain. */
void swapchain_abandon(void *swapchain);

/* Starts zeroed. */
struct swapchain_walk {
	struct device *device;
	struct handle_node *device_at, *swapchain_at;
};

/* Walks the swapchains of all devices; NULL at the end. Only while none can be destroyed. */
struct swapchain *swapchain_next(struct swapchain_walk *walk);
