#include "cli/commands/environment.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/doctor/trial_child.h"

#define MANIFESTS "/vulkan/implicit_layer.d"
#define DRIVERS "/vulkan/icd.d"

const char *environment_or(const char *name, const char *fallback)
{
	const char *value = getenv(name);

	return value && *value ? value : fallback;
}

static PRINTF_LIKE(2) bool set_variable(const char *name, const char *format, ...)
{
	va_list arguments;
	char *value;

	va_start(arguments, format);

	bool formatted = vasprintf(&value, format, arguments) >= 0;

	va_end(arguments);
	if (!formatted)
		return false;

	bool set = setenv(name, value, 1) == 0;

	free(value);
	return set;
}

bool environment_add_option(const char *assignment)
{
	const char *before = environment_or("CULPRIT_CONFIG", "");
	size_t capacity = strlen(before) + 2 * strlen(assignment) + sizeof(" ,");
	char *buffer = malloc(capacity);

	if (!buffer)
		return false;

	struct text list = text_on(buffer, capacity);

	/* The space keeps a backslash that ends a value from escaping the comma. */
	if (*before)
		text_format(&list, "%s%s,", before, before[strlen(before) - 1] == '\\' ? " " : "");
	for (const char *byte = assignment; *byte; byte++)
		text_format(&list, "%s%c", *byte == ',' ? "\\" : "", *byte);

	bool set = setenv("CULPRIT_CONFIG", buffer, 1) == 0;

	free(buffer);
	return set;
}

static bool has_folder(const char *share, const char *below)
{
	char path[PATH_MAX];

	return TEXT_PRINT(path, "%s%s", share, below) && access(path, F_OK) == 0;
}

bool environment_find_share(char share[PATH_MAX])
{
	char program[PATH_MAX], buffer[PATH_MAX];
	struct text beside = TEXT_ON(buffer);

	if (!realpath("/proc/self/exe", program))
		return false;
	text_add_bytes(&beside, program, basename(program) - program);
	text_add(&beside, "../share");
	return !beside.cut && realpath(buffer, share) && !strchr(share, ':') && has_folder(share, MANIFESTS);
}

static bool is_listed(const char *share, const char *folders)
{
	for (const char *next = folders; *next; next += strspn(next, ":")) {
		char buffer[PATH_MAX], real[PATH_MAX];
		struct text folder = TEXT_ON(buffer);
		size_t length = strcspn(next, ":");

		text_add_bytes(&folder, next, length);
		if (realpath(buffer, real) && strcmp(real, share) == 0)
			return true;
		next += length;
	}
	return false;
}

/* If two layers have one name, loader 1.3.239 takes the last on the path, and newer loaders take the first. So the
 * folder goes at both ends, spelt in two ways because the loader drops repeats. A folder that also holds drivers must
 * come only once, or each GPU would be listed twice. */
static bool add_to_data_dirs(const char *share)
{
	const char *folders = environment_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share");

	if (!has_folder(share, DRIVERS))
		return set_variable("XDG_DATA_DIRS", "%s:%s:%s/.", share, folders, share);
	return is_listed(share, folders) || set_variable("XDG_DATA_DIRS", "%s:%s", folders, share);
}

/* Loaders from 1.3.296 search these variables first, even before the user's data folder. If VK_IMPLICIT_LAYER_PATH is
 * set, the loader searches nothing else. */
static bool add_to_layer_path(const char *share)
{
	const char *name = getenv("VK_IMPLICIT_LAYER_PATH") ? "VK_IMPLICIT_LAYER_PATH" : "VK_ADD_IMPLICIT_LAYER_PATH";
	const char *folders = environment_or(name, "");

	return set_variable(name, "%s" MANIFESTS "%s%s", share, *folders ? ":" : "", folders);
}

bool environment_enable_layer(bool *found)
{
	char share[PATH_MAX];

	*found = environment_find_share(share);
	return setenv("CULPRIT", "1", 1) == 0 && (!*found || (add_to_data_dirs(share) && add_to_layer_path(share)));
}

/* Zink refuses a software driver unless software is asked for, and then refuses any other. */
static bool has_only_software_driver(void)
{
	static struct trial trial;

	return trial_in_child(NULL, "", &trial, TEXT_DISCARDED) && trial.gpu_count &&
	       trial.gpu_count == trial.software_gpu_count;
}

/* If NVIDIA's driver is installed too, glvnd would choose it for OpenGL instead of Mesa. */
static bool choose_mesa(void)
{
	glob_t found;
	bool set = setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa", 1) == 0;

	if (glob("{/etc,/usr/share,/run/opengl-driver/share}/glvnd/egl_vendor.d/*mesa*.json", GLOB_BRACE, NULL, &found) ==
	    0)
		set = set && setenv("__EGL_VENDOR_LIBRARY_FILENAMES", found.gl_pathv[0], 1) == 0;
	globfree(&found);
	return set;
}

bool environment_enable_zink(void)
{
	if (has_only_software_driver() && setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1) != 0)
		return false;
	/* Mesa reads MESA_LOADER_DRIVER_OVERRIDE for a GPU, and GALLIUM_DRIVER for software rendering. LIBGL_KOPPER_DRI2 is
	 * for X servers that lack DRI3. */
	return setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink", 1) == 0 && setenv("GALLIUM_DRIVER", "zink", 1) == 0 &&
	       setenv("LIBGL_KOPPER_DRI2", "1", 0) == 0 && choose_mesa();
}
