/* The window and its surface. */
#include <stdlib.h>
#include <string.h>

#include "tests/game/kit/internal.h"

#include <vulkan/vulkan_wayland.h>

static xcb_atom_t atom_named(xcb_connection_t *connection, const char *name)
{
	xcb_intern_atom_cookie_t cookie = xcb_intern_atom(connection, false, strlen(name), name);
	xcb_intern_atom_reply_t *reply = xcb_intern_atom_reply(connection, cookie, NULL);

	if (!reply)
		kit_exit(EXIT_FAILURE, "the X server is gone");
	xcb_atom_t atom = reply->atom;
	free(reply);
	return atom;
}

static void open_window(struct kit_window *window)
{
	const struct kit_window_options *options = &window->options;
	xcb_connection_t *connection = xcb_connect(NULL, NULL);

	if (xcb_connection_has_error(connection))
		kit_exit(EXIT_FAILURE, "cannot open the X display");
	window->connection = connection;
	window->id = xcb_generate_id(connection);
	xcb_create_window(connection, XCB_COPY_FROM_PARENT, window->id,
	                  xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root, options->x, options->y,
	                  options->width, options->height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT, 0, NULL);
	xcb_change_property(connection, XCB_PROP_MODE_REPLACE, window->id, XCB_ATOM_WM_NAME, XCB_ATOM_STRING, 8,
	                    strlen(options->title), options->title);
	xcb_atom_t close_request = atom_named(connection, "WM_DELETE_WINDOW");
	xcb_change_property(connection, XCB_PROP_MODE_REPLACE, window->id, atom_named(connection, "WM_PROTOCOLS"),
	                    XCB_ATOM_ATOM, 32, 1, &close_request);
	xcb_map_window(connection, window->id);
	xcb_flush(connection);
}

static void create_surface(struct kit_window *window)
{
	const struct kit_gpu *gpu = window->gpu;
	VkXcbSurfaceCreateInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
		.connection = window->connection,
		.window = window->id,
	};
	VkBool32 supported;

	CHECK(vkCreateXcbSurfaceKHR(gpu->instance, SEALED(gpu, info), NULL, &window->surface));
	CHECK(vkGetPhysicalDeviceSurfaceSupportKHR(gpu->physical, gpu->family, window->surface, &supported));
	if (!supported)
		kit_exit(KIT_EXIT_UNSUPPORTED, "%s cannot present on this display", gpu->properties.deviceName);
}

static void create_headless_surface(struct kit_window *window)
{
	static const VkHeadlessSurfaceCreateInfoEXT info = { .sType = VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT };
	VkInstance instance = window->gpu->instance;
	PFN_vkCreateHeadlessSurfaceEXT create =
		(PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(instance, "vkCreateHeadlessSurfaceEXT");

	CHECK(create(instance, &info, NULL, &window->surface));
}

VkSurfaceKHR kit_wayland_surface_create(const struct kit_gpu *gpu, void *display, void *surface)
{
	VkWaylandSurfaceCreateInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR,
		.display = display,
		.surface = surface,
	};
	/* Not every loader exports it. */
	PFN_vkCreateWaylandSurfaceKHR create =
		(PFN_vkCreateWaylandSurfaceKHR)vkGetInstanceProcAddr(gpu->instance, "vkCreateWaylandSurfaceKHR");
	VkSurfaceKHR created;

	CHECK(create(gpu->instance, &info, NULL, &created));
	return created;
}

struct kit_window *kit_window_create(struct kit_gpu *gpu, const struct kit_window_options *options)
{
	struct kit_window *window = kit_zeroed(sizeof(*window));

	window->gpu = gpu;
	window->options = *options;
	window->format = options->srgb ? VK_FORMAT_B8G8R8A8_SRGB : VK_FORMAT_B8G8R8A8_UNORM;
	if (options->surface)
		window->format = options->surface->format.format;
	if (options->wayland_surface) {
		window->surface = kit_wayland_surface_create(gpu, options->wayland_display, options->wayland_surface);
	} else if (gpu->headless) {
		create_headless_surface(window);
	} else {
		open_window(window);
		create_surface(window);
	}
	kit_scene_init(window);
	kit_slots_init(window);
	kit_swapchain_rebuild(window);
	return window;
}

void kit_window_destroy(struct kit_window *window)
{
	kit_wait_idle(window->gpu, KIT_WAIT_DEVICE_IDLE);
	kit_swapchain_finish(window);
	kit_slots_finish(window);
	kit_scene_finish(window);
	vkDestroySurfaceKHR(window->gpu->instance, window->surface, NULL);
	if (window->connection)
		xcb_disconnect(window->connection);
	free(window);
}

void kit_window_resize(struct kit_window *window, uint32_t width, uint32_t height)
{
	window->options.width = width;
	window->options.height = height;
	if (window->connection)
		xcb_configure_window(window->connection, window->id, XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT,
		                     (uint32_t[]){ width, height });
	kit_swapchain_rebuild(window);
}

bool kit_window_closed(struct kit_window *window)
{
	xcb_generic_event_t *event;

	/* WM_DELETE_WINDOW is the only message that the window has asked for. */
	while (window->connection && (event = xcb_poll_for_event(window->connection))) {
		window->closed |= (event->response_type & 0x7f) == XCB_CLIENT_MESSAGE;
		free(event);
	}
	return window->closed;
}
