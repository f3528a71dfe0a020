#include "os/input/wayland_libraries.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/log.h"

#define WAYLAND_LIBRARY "libwayland-client.so.0"
#define XKB_LIBRARY "libxkbcommon.so.0"

struct wayland_symbols wl;
struct xkb_symbols xkb;

/* Only the copy of libwayland that made the game's display can use that display. The copy is already loaded, and the
 * driver found it by this same name. */
static bool load_wayland(void)
{
	void *library = dlopen(WAYLAND_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE | RTLD_NOLOAD);
	size_t missing = 0;

	if (!library)
		return false;
#define LOAD(name) missing += !(wl.name = (__typeof__(wl.name))dlsym(library, "wl_" #name));
	WAYLAND_SYMBOLS(LOAD)
#undef LOAD
	wl.close = (int (*)(int))dlsym(RTLD_DEFAULT, "close");
	return !missing && wl.close;
}

static bool load_xkb(void)
{
	void *library = dlopen(XKB_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	size_t missing = 0;

	if (!library)
		return false;
#define LOAD(name) missing += !(xkb.name = (__typeof__(xkb.name))dlsym(library, "xkb_" #name));
	XKB_SYMBOLS(LOAD)
#undef LOAD
	if (missing)
		return false;
	/* A compositor sends whole keymaps, so no file is needed. */
	xkb.context = xkb.context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES | XKB_CONTEXT_NO_ENVIRONMENT_NAMES);
	if (xkb.context)
		xkb.context_set_log_level(xkb.context, XKB_LOG_LEVEL_CRITICAL);
	return xkb.context;
}

static void load(void)
{
	if (!load_wayland())
		log_problem("hotkeys are off under Wayland: the game does not use " WAYLAND_LIBRARY " 1.11 or later");
	else if (!load_xkb())
		log_problem("hotkeys are off under Wayland: " XKB_LIBRARY " cannot be loaded");
}

bool wayland_libraries_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return xkb.context;
}
