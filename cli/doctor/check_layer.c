#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include "base/log.h"
#include "cli/commands/environment.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/manifests.h"
#include "cli/doctor/trial_child.h"
#include "cli/doctor/verdict.h"
#include "cli/text/shell.h"

struct word_size {
	int bits;
	bool is_native;
	const char *topic;
	struct manifests found;
	struct manifests own; /* The manifests that were installed with this command. */
	char share[PATH_MAX]; /* The folder that holds `own`. */
};

void check_disabling(void)
{
	if (!getenv("DISABLE_CULPRIT"))
		return;
	verdict_print(VERDICT_BROKEN, "Variables", "DISABLE_CULPRIT is set, which turns the layer off.");
	verdict_print_fix("unset DISABLE_CULPRIT");
}

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static const struct manifest *first_valid(const struct manifests *manifests)
{
	for (size_t i = 0; i < manifests->count; i++)
		if (!manifests->at[i].fault[0])
			return &manifests->at[i];
	return NULL;
}

static void suggest_reinstall(void)
{
	verdict_print_detail("Install Culprit again. From its source:");
	verdict_print_fix("meson setup --reconfigure build && meson install -C build");
}

static void suggest_removal(const struct manifest *manifest)
{
	char folder[PATH_MAX];
	struct text text = TEXT_ON(folder);

	text_add_bytes(&text, manifest->path, basename(manifest->path) - manifest->path);
	verdict_print_fix("%srm %s", access(folder, W_OK) == 0 ? "" : "sudo ", shell_word(manifest->path).text);
}

static void print_none_found(const struct word_size *size)
{
	const struct manifest *own = first_valid(&size->own);

	if (own) {
		const char *home = environment_or("XDG_DATA_HOME", NULL) ? "\"$XDG_DATA_HOME\"" : "~/.local/share";

		verdict_print(
			size->is_native ? VERDICT_BROKEN : VERDICT_NOTE, size->topic,
			"The Vulkan loader does not look in %s, so CULPRIT=1 does nothing. `culprit run` works all the same.",
			size->share);
		if (environment_or("VK_IMPLICIT_LAYER_PATH", NULL))
			verdict_print_fix("unset VK_IMPLICIT_LAYER_PATH");
		verdict_print_fix("for d in implicit explicit; do install -Dm644 -t %s/vulkan/${d}_layer.d "
		                  "%s/vulkan/${d}_layer.d/%s; done",
		                  home, shell_word(size->share).text, shell_word(basename(own->path)).text);
	} else if (size->is_native) {
		verdict_print(VERDICT_BROKEN, size->topic, "The Vulkan loader finds no manifest of the layer.");
		suggest_reinstall();
	} else {
		verdict_print(
			VERDICT_NOTE, size->topic,
			"Not installed, so 32-bit games get no HUD. To build it on Debian or Ubuntu, in Culprit's source:");
		verdict_print_fix("sudo dpkg --add-architecture i386 && sudo apt update");
		verdict_print_fix("sudo apt install gcc-multilib libinih-dev:i386");
		verdict_print_fix("meson setup --reconfigure -Dlayer32=enabled build && meson install -C build");
	}
}

static void print_faulty(const struct word_size *size, enum verdict verdict)
{
	for (const struct manifest *manifest = size->found.at; manifest < size->found.at + size->found.count; manifest++) {
		if (!manifest->fault[0])
			continue;
		verdict_print(verdict, size->topic, "%s %s%s%s", manifest->path, manifest->fault,
		              manifest->library[0] ? ": " : "", manifest->library);
		if (size->own.count && is_same_file(manifest->path, size->own.at[0].path))
			suggest_reinstall();
		else
			suggest_removal(manifest);
	}
}

static void print_loaded(const struct word_size *size, const struct trial *trial)
{
	static struct manifests explicit;
	const struct manifest *own = first_valid(&size->own), *end = size->found.at + size->found.count;
	bool is_own = own && is_same_file(own->library, trial->layer);

	verdict_print(VERDICT_OK, size->topic, "The layer loads, with Vulkan loader %u.%u.%u and %s.",
	              VK_API_VERSION_MAJOR(trial->loader_version), VK_API_VERSION_MINOR(trial->loader_version),
	              VK_API_VERSION_PATCH(trial->loader_version), trial->gpu);
	verdict_print_detail("%s", trial->layer);
	for (const struct manifest *manifest = size->found.at; manifest < end; manifest++)
		if (is_same_file(manifest->library, trial->layer))
			verdict_print_detail("%s", manifest->path);
	for (const struct manifest *manifest = size->found.at; manifest < end; manifest++) {
		if (manifest->fault[0] || is_same_file(manifest->library, trial->layer) || access(manifest->library, F_OK) != 0)
			continue;
		verdict_print(VERDICT_NOTE, size->topic, "The one above wins over another copy: %s", manifest->path);
		if (is_own || !own)
			suggest_removal(manifest);
	}
	if (own && !is_own) {
		verdict_print(VERDICT_NOTE, size->topic, "That is not the layer that came with this command, which is %s",
		              own->library);
		for (const struct manifest *manifest = size->found.at; manifest < end; manifest++)
			if (is_same_file(manifest->library, trial->layer))
				suggest_removal(manifest);
	}
	print_faulty(size, VERDICT_NOTE);

	manifests_find(&explicit, "explicit", size->bits);
	if (first_valid(&explicit))
		return;
	verdict_print(VERDICT_NOTE, size->topic,
	              "No explicit manifest is found, so older loaders ignore the layer's name in VK_INSTANCE_LAYERS.");
	if (environment_or("VK_LAYER_PATH", NULL))
		verdict_print_fix("unset VK_LAYER_PATH");
	else
		suggest_reinstall();
}

/* Reports a missing Vulkan loader or driver. Returns false if neither is missing. */
static bool print_no_vulkan(const struct word_size *size, const struct trial *trial)
{
	static const char *const driver_filters[] = { "VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_LOADER_DRIVERS_SELECT",
		                                          "VK_LOADER_DRIVERS_DISABLE" };
	bool is_filtered = false;

	if (trial->gpu_count || (trial->has_loader && trial->instance_result != VK_SUCCESS &&
	                         trial->instance_result != VK_ERROR_INCOMPATIBLE_DRIVER))
		return false;
	verdict_print(size->is_native ? VERDICT_BROKEN : VERDICT_NOTE, size->topic,
	              "There is no %d-bit Vulkan %s, so no such game can use Vulkan.", size->bits,
	              trial->has_loader ? "driver that finds a GPU" : "loader");
	for (size_t i = 0; trial->has_loader && i < COUNT_OF(driver_filters); i++) {
		if (environment_or(driver_filters[i], NULL)) {
			verdict_print_fix("unset %s", driver_filters[i]);
			is_filtered = true;
		}
	}
	if (!is_filtered)
		verdict_print_install(trial->has_loader ? PACKAGE_DRIVER : PACKAGE_LOADER, !size->is_native);
	return true;
}

/* Returns true if VK_LOADER_LAYERS_DISABLE is set, and the layer loads without it. */
static bool is_filtered_out(const char *program)
{
	static struct trial trial;
	const char *filter = environment_or("VK_LOADER_LAYERS_DISABLE", NULL);
	char *kept = filter ? strdup(filter) : NULL;

	if (!kept)
		return false;
	unsetenv("VK_LOADER_LAYERS_DISABLE");

	bool loads = trial_in_child(program, "", &trial, TEXT_DISCARDED) && trial.layer[0];

	setenv("VK_LOADER_LAYERS_DISABLE", kept, 1);
	free(kept);
	return loads;
}

static void print_not_loaded(const struct word_size *size, const struct trial *trial, const char *program)
{
	const struct manifest *valid = first_valid(&size->found);

	if (trial->refusal[0]) {
		verdict_print(VERDICT_BROKEN, size->topic, "The library of %s cannot be loaded: %s", valid->path,
		              trial->refusal);
		suggest_reinstall();
	} else if (is_filtered_out(program)) {
		verdict_print(VERDICT_BROKEN, size->topic, "VK_LOADER_LAYERS_DISABLE turns the layer off.");
		verdict_print_fix("unset VK_LOADER_LAYERS_DISABLE");
	} else if (valid) {
		verdict_print(VERDICT_BROKEN, size->topic, "The loader finds %s, but %s. To see why:", valid->path,
		              trial->instance_result == VK_SUCCESS ? "does not load it" : "Vulkan then fails to start");
		verdict_print_fix("CULPRIT=1 VK_LOADER_DEBUG=error,warn,layer vulkaninfo --summary");
	}
}

static bool try_layer(const struct word_size *size, struct trial *trial)
{
	const struct manifest *valid = first_valid(&size->found);
	char beside[PATH_MAX], buffer[LOG_LINE_BYTES];
	struct text path = TEXT_ON(beside), problem = TEXT_ON(buffer);
	const char *program = size->is_native ? NULL : beside;

	if (program && !valid) {
		print_faulty(size, VERDICT_BROKEN);
		return false;
	}
	if (program) {
		text_add_bytes(&path, valid->library, basename(valid->library) - valid->library);
		text_add(&path, TRIAL_PROGRAM);
	}
	if (!trial_in_child(program, valid ? valid->library : "", trial, &problem)) {
		if (program && access(program, X_OK) != 0) {
			verdict_print(VERDICT_NOTE, size->topic, "%s was found but not tried: %s is missing.", valid->path,
			              program);
			suggest_reinstall();
		} else if (program) {
			verdict_print(VERDICT_NOTE, size->topic,
			              "%s was found but not tried: %s %s. It needs the 32-bit libraries.", valid->path, program,
			              buffer);
			verdict_print_install(PACKAGE_LOADER, true);
		} else {
			verdict_print(VERDICT_BROKEN, size->topic,
			              "A process that started Vulkan with CULPRIT=1 %s. To see where:", buffer);
			verdict_print_fix("CULPRIT=1 VK_LOADER_DEBUG=all vulkaninfo --summary");
		}
		print_faulty(size, VERDICT_BROKEN);
		return false;
	}
	if (trial->layer[0] && trial->gpu_count) {
		print_loaded(size, trial);
		return true;
	}
	print_faulty(size, VERDICT_BROKEN);
	if (!print_no_vulkan(size, trial) && valid)
		print_not_loaded(size, trial, program);
	return true;
}

bool check_layer(int bits, struct trial *trial)
{
	static struct word_size size;

	size.bits = bits;
	size.is_native = bits == NATIVE_BITS;
	size.topic = bits == 32 ? "32-bit" : "64-bit";
	size.own.count = 0;
	manifests_find(&size.found, "implicit", bits);
	if (environment_find_share(size.share))
		manifests_find_in(&size.own, size.share, "implicit", bits);
	if (size.found.count == 0)
		print_none_found(&size);
	return try_layer(&size, trial);
}
