#include "os/x11_keys.h"

#include <dlfcn.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <xcb/xcb.h>
#include <xcb/xcbext.h>
#include <xcb/xinput.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "os/x11_keyboard.h"

#define XCB_LIBRARY "libxcb.so.1"
#define TREE_DEPTH_MAX 32
#define XCB_INPUT_BUFFER_BYTES 4096
#define REPLY_BYTES 32
#define COVER_WAIT_MS 20

/* clang-format off */
#define XCB_FUNCTIONS(X) \
	X(connect) X(connection_has_error) X(disconnect) X(get_file_descriptor) X(get_setup) X(setup_roots_iterator) \
	X(get_extension_data) X(send_request) X(wait_for_reply) X(poll_for_event) X(discard_reply) X(flush) \
	X(change_window_attributes) X(get_input_focus) X(get_keyboard_mapping) X(query_pointer) X(query_tree)
/* clang-format on */

struct xcb_functions {
#define DECLARE(name) __typeof__(xcb_##name) *(name);
	XCB_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* A window and its ancestors, up to the child of the root: the top-level window, or the window manager's frame for it.
 * Empty if the window does not exist. */
struct lineage {
	xcb_window_t windows[TREE_DEPTH_MAX];
	size_t count;
};

struct x11_keys {
	struct xcb_functions xcb;
	xcb_connection_t *connection;
	xcb_window_t root;
	xcb_extension_t xinput;
	uint8_t xinput_opcode;

	struct x11_keyboard keyboard;
	bool keymap_stale;
	bool has_heard_keys; /* Since they were last covered. */

	xcb_window_t windows[X11_KEYS_WINDOWS_MAX];
	size_t window_count;
	xcb_window_t focused;
	bool focus_stale;
	bool server_gone;
};

/* The library is never unloaded: the game or its driver may come to rely on it. */
static bool load_functions(struct xcb_functions *xcb)
{
	void *library = dlopen(XCB_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	size_t missing = 0;

	if (!library)
		return false;
#define LOAD(name) missing += !(xcb->name = (__typeof__(xcb->name))dlsym(library, "xcb_" #name));
	XCB_FUNCTIONS(LOAD)
#undef LOAD
	return !missing;
}

/* The caller frees the result. NULL if the request failed, as for a window that is gone. */
static void *reply_to(struct x11_keys *keys, unsigned sequence)
{
	xcb_generic_error_t *error = NULL;
	void *reply = keys->xcb.wait_for_reply(keys->connection, sequence, &error);

	free(error);
	return reply;
}

/* Two requests are all that we need of libxcb-xinput, which a game's container may lack, so libxcb sends them. */
static unsigned send_xinput(struct x11_keys *keys, uint8_t opcode, void *request, size_t bytes, bool has_reply)
{
	struct iovec parts[3] = { [2] = { request, bytes } }; /* The first two are libxcb's to use. */
	const xcb_protocol_request_t kind = { .count = 1, .ext = &keys->xinput, .opcode = opcode, .isvoid = !has_reply };

	return keys->xcb.send_request(keys->connection, has_reply ? XCB_REQUEST_CHECKED : 0, parts + 2, &kind);
}

/* From XInput 2.1 on, raw events arrive even while another client has grabbed the keyboard. */
static bool select_raw_keys(struct x11_keys *keys)
{
	const xcb_query_extension_reply_t *extension = keys->xcb.get_extension_data(keys->connection, &keys->xinput);

	if (!extension || !extension->present)
		return false;
	keys->xinput_opcode = extension->major_opcode;

	xcb_input_xi_query_version_request_t ours = { .major_version = 2, .minor_version = 1 };
	xcb_input_xi_query_version_reply_t *version =
		reply_to(keys, send_xinput(keys, XCB_INPUT_XI_QUERY_VERSION, &ours, sizeof(ours), true));
	bool new_enough = version && version->major_version == 2 && version->minor_version >= 1;

	free(version);
	if (!new_enough)
		return false;

	struct {
		xcb_input_xi_select_events_request_t request;
		xcb_input_event_mask_t devices;
		uint32_t events;
	} selection = { .request = { .window = keys->root, .num_mask = 1 } };

	selection.devices = (xcb_input_event_mask_t){ .deviceid = XCB_INPUT_DEVICE_ALL_MASTER, .mask_len = 1 };
	selection.events = XCB_INPUT_XI_EVENT_MASK_RAW_KEY_PRESS | XCB_INPUT_XI_EVENT_MASK_RAW_KEY_RELEASE;
	send_xinput(keys, XCB_INPUT_XI_SELECT_EVENTS, &selection, sizeof(selection), false);
	return true;
}

static void read_keymap(struct x11_keys *keys)
{
	const xcb_setup_t *setup = keys->xcb.get_setup(keys->connection);

	keys->keymap_stale = false;
	if (!setup)
		return;

	uint8_t first = setup->min_keycode, count = setup->max_keycode - first + 1;
	xcb_get_keyboard_mapping_reply_t *map =
		reply_to(keys, keys->xcb.get_keyboard_mapping(keys->connection, first, count).sequence);

	if (map)
		x11_keyboard_set_map(&keys->keyboard, first, (const uint32_t *)(map + 1), map->length,
		                     map->keysyms_per_keycode);
	free(map);
}

static bool is_local(const char *display_name)
{
	return strspn(display_name, ":/") > 0 || strncmp(display_name, "unix:", strlen("unix:")) == 0 ||
	       strncmp(display_name, "unix/", strlen("unix/")) == 0;
}

/* NULL, or what is missing. */
static const char *open_display(struct x11_keys *keys, const char *display_name)
{
	char buffer[PATH_MAX];
	struct text name = TEXT_ON(buffer);

	if (!is_local(display_name))
		return "it is reached over the network, which Culprit never uses";
	/* Given no protocol, libxcb tries TCP when the socket fails. */
	text_format(&name, "%s%s", *display_name == ':' ? "unix/" : "", display_name);
	if (!load_functions(&keys->xcb))
		return XCB_LIBRARY " cannot be loaded";
	keys->connection = keys->xcb.connect(buffer, NULL);
	if (keys->xcb.connection_has_error(keys->connection))
		return "it cannot be opened";
	keys->root = keys->xcb.setup_roots_iterator(keys->xcb.get_setup(keys->connection)).data->root;
	keys->xinput.name = "XInputExtension";
	if (!select_raw_keys(keys))
		return "it lacks XInput 2.1";
	read_keymap(keys);
	return NULL;
}

struct x11_keys *x11_keys_create(const char *display_name)
{
	/* Given no name, libxcb would read the environment, which the game may be changing. */
	if (!display_name || !*display_name) {
		log_problem("hotkeys are off: DISPLAY is not set");
		return NULL;
	}

	struct x11_keys *keys = calloc(1, sizeof(*keys));
	const char *why = keys ? open_display(keys, display_name) : "out of memory";

	if (!why)
		return keys;
	log_problem("hotkeys are off on X display %s: %s", display_name, why);
	x11_keys_destroy(keys);
	return NULL;
}

void x11_keys_destroy(struct x11_keys *keys)
{
	if (keys && keys->connection)
		keys->xcb.disconnect(keys->connection);
	free(keys);
}

void x11_keys_follow(struct x11_keys *keys, const uint32_t *windows, size_t count)
{
	size_t kept = MIN(count, COUNT_OF(keys->windows));

	if (kept != keys->window_count)
		keys->focus_stale = true;
	for (size_t i = 0; i < kept; i++) {
		if (keys->windows[i] != windows[i])
			keys->focus_stale = true;
		keys->windows[i] = windows[i];
	}
	keys->window_count = kept;
}

/* With `watch`, asks to hear when the focus or the pointer comes to these windows or leaves, and when they move in the
 * tree. None of those events propagates, so the game still gets all that it did. */
static struct lineage lineage_of(struct x11_keys *keys, xcb_window_t window, bool watch)
{
	const uint32_t events = XCB_EVENT_MASK_FOCUS_CHANGE | XCB_EVENT_MASK_ENTER_WINDOW | XCB_EVENT_MASK_LEAVE_WINDOW |
	                        XCB_EVENT_MASK_STRUCTURE_NOTIFY;
	struct lineage lineage = { 0 };

	while (window && lineage.count < TREE_DEPTH_MAX) {
		if (watch)
			keys->xcb.change_window_attributes(keys->connection, window, XCB_CW_EVENT_MASK, &events);

		xcb_query_tree_reply_t *tree = reply_to(keys, keys->xcb.query_tree(keys->connection, window).sequence);

		if (tree && window != tree->root)
			lineage.windows[lineage.count++] = window;
		window = tree && tree->parent != tree->root ? tree->parent : XCB_NONE;
		free(tree);
	}
	return lineage;
}

/* How many windows two lineages have in common; 0 unless they are in one top-level window. */
static size_t kinship(const struct lineage *a, const struct lineage *b)
{
	size_t shared = 0;

	while (shared < MIN(a->count, b->count) && a->windows[a->count - 1 - shared] == b->windows[b->count - 1 - shared])
		shared++;
	return shared;
}

static xcb_window_t top_level_under_pointer(struct x11_keys *keys)
{
	xcb_query_pointer_reply_t *pointer = reply_to(keys, keys->xcb.query_pointer(keys->connection, keys->root).sequence);

	if (pointer && !pointer->same_screen) {
		xcb_window_t root = pointer->root;

		free(pointer);
		pointer = reply_to(keys, keys->xcb.query_pointer(keys->connection, root).sequence);
	}

	xcb_window_t child = pointer ? pointer->child : XCB_NONE;

	free(pointer);
	return child;
}

/* Where keys go. With the focus on PointerRoot or on a root window, that is under the pointer. */
static struct lineage lineage_of_focus(struct x11_keys *keys)
{
	xcb_get_input_focus_reply_t *reply = reply_to(keys, keys->xcb.get_input_focus(keys->connection).sequence);
	xcb_window_t focus = reply ? reply->focus : XCB_NONE;

	free(reply);
	if (focus == XCB_INPUT_FOCUS_POINTER_ROOT || focus == keys->root)
		focus = top_level_under_pointer(keys);
	return lineage_of(keys, focus, false);
}

/* Sets keys->focused. Returns whether the focus was lost, which a window that is destroyed or dropped does not do. */
static bool read_focus(struct x11_keys *keys)
{
	struct lineage followed[X11_KEYS_WINDOWS_MAX];
	size_t count = keys->window_count, closest = 0;
	xcb_window_t before = keys->focused;
	bool before_remains = false;

	/* Watch first and look second, so that no change falls in between. */
	for (size_t i = 0; i < count; i++)
		followed[i] = lineage_of(keys, keys->windows[i], true);

	struct lineage focus = lineage_of_focus(keys);

	keys->focus_stale = false;
	keys->focused = XCB_NONE;
	for (size_t i = 0; i < count; i++) {
		size_t shared = kinship(&followed[i], &focus);

		before_remains |= keys->windows[i] == before && followed[i].count;
		if (shared > closest) {
			closest = shared;
			keys->focused = keys->windows[i];
		}
	}
	/* XWayland does not see keys that are released once the focus has left it. */
	if (before && !keys->focused)
		x11_keyboard_release_all(&keys->keyboard);
	return before_remains && !keys->focused;
}

static uint32_t take_raw_key(struct x11_keys *keys, const xcb_input_raw_key_press_event_t *event,
                             const struct hotkey *hotkeys, size_t hotkey_count)
{
	if (event->extension != keys->xinput_opcode || event->detail >= X11_KEYCODES)
		return 0;
	if (event->event_type == XCB_INPUT_RAW_KEY_RELEASE)
		x11_keyboard_release(&keys->keyboard, event->detail);
	if (event->event_type != XCB_INPUT_RAW_KEY_PRESS || (event->flags & XCB_INPUT_KEY_EVENT_FLAGS_KEY_REPEAT))
		return 0;
	if (keys->keymap_stale)
		read_keymap(keys);
	return x11_keyboard_press(&keys->keyboard, event->detail, hotkeys, hotkey_count);
}

/* Returns the hotkeys that the event completes, wherever the focus is. Errors come this way too, and are dropped. */
static uint32_t take_event(struct x11_keys *keys, const xcb_generic_event_t *event, const struct hotkey *hotkeys,
                           size_t hotkey_count)
{
	switch (event->response_type) {
	case XCB_GE_GENERIC:
		keys->has_heard_keys = true;
		return take_raw_key(keys, (const xcb_input_raw_key_press_event_t *)event, hotkeys, hotkey_count);
	case XCB_MAPPING_NOTIFY:
		keys->keymap_stale = true;
		break;
	case XCB_FOCUS_IN:
	case XCB_FOCUS_OUT:
	case XCB_ENTER_NOTIFY:
	case XCB_LEAVE_NOTIFY:
	case XCB_REPARENT_NOTIFY:
	case XCB_UNMAP_NOTIFY:
	case XCB_DESTROY_NOTIFY:
		keys->focus_stale = true;
		break;
	default:
		break;
	}
	return 0;
}

/* Takes the events that have come, but stops after a hotkey, so that two quick presses are not told as one. */
static uint32_t take_events(struct x11_keys *keys, const struct hotkey *hotkeys, size_t hotkey_count)
{
	xcb_generic_event_t *event;
	uint32_t completed = 0;

	while (!completed && (event = keys->xcb.poll_for_event(keys->connection))) {
		completed = take_event(keys, event, hotkeys, hotkey_count);
		explicit_bzero(event, sizeof(*event));
		free(event);
	}
	return completed;
}

/* Keys linger in libxcb's input buffer until other bytes cover them. So enough replies are left to gather in the socket
 * for its next read to fill that buffer. If they are late, the next wait tries again. */
static void cover_keys(struct x11_keys *keys)
{
	int socket = keys->xcb.get_file_descriptor(keys->connection), waiting_bytes = 0;

	for (size_t bytes = 0; bytes < XCB_INPUT_BUFFER_BYTES; bytes += REPLY_BYTES)
		keys->xcb.discard_reply(keys->connection, keys->xcb.get_input_focus(keys->connection).sequence);
	keys->xcb.flush(keys->connection);
	for (int waited_ms = 0; waited_ms < COVER_WAIT_MS && waiting_bytes < XCB_INPUT_BUFFER_BYTES; waited_ms++)
		if (poll(NULL, 0, 1) < 0 || ioctl(socket, FIONREAD, &waiting_bytes) != 0)
			break;
	keys->has_heard_keys = waiting_bytes < XCB_INPUT_BUFFER_BYTES;
}

void x11_keys_wait(struct x11_keys *keys, int timeout_ms, const struct hotkey *hotkeys, size_t hotkey_count,
                   struct x11_news *news)
{
	int64_t deadline_ns = clock_now_ns() + timeout_ms * NS_PER_MS;
	xcb_window_t focused_before = keys->focused;

	*news = (struct x11_news){ .server_gone = keys->server_gone };
	if (keys->server_gone) {
		poll(NULL, 0, timeout_ms);
		return;
	}
	if (keys->has_heard_keys)
		cover_keys(keys);
	for (;;) {
		uint32_t completed = take_events(keys, hotkeys, MIN(hotkey_count, (size_t)X11_KEYS_HOTKEYS_MAX));
		/* A press always asks, since another client's grab can keep a change of focus from us. */
		bool ask = completed || keys->focus_stale, lost = ask && read_focus(keys);

		if (keys->xcb.connection_has_error(keys->connection)) {
			log_problem("hotkeys are off: the X server has gone");
			keys->server_gone = true;
			*news = (struct x11_news){ .server_gone = true };
			return;
		}
		*news = (struct x11_news){ .pressed = keys->focused ? completed : 0,
			                       .focused_window = keys->focused,
			                       .focus_lost = lost };

		int64_t left_ns = deadline_ns - clock_now_ns();
		struct pollfd server = { .fd = keys->xcb.get_file_descriptor(keys->connection), .events = POLLIN };

		if (news->pressed || keys->focused != focused_before || left_ns <= 0)
			return;
		/* Events that came along with a reply wait inside libxcb, where poll() does not see them. */
		if (!ask)
			poll(&server, 1, (int)((left_ns + NS_PER_MS - 1) / NS_PER_MS));
	}
}
