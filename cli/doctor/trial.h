/* Does what a game of this word size would do to start Vulkan, and notes what happened. A driver or a layer may crash
 * or hang in it, so it is meant for a process of its own. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Beside the 32-bit layer: a program that does trial_report. */
#define TRIAL_PROGRAM "culprit-trial"

/* Laid out alike in both word sizes. */
struct trial {
	int32_t instance_result; /* A VkResult. */
	uint32_t loader_version;
	uint32_t gpu_count, software_gpu_count;
	uint32_t pci[4]; /* The chosen GPU's domain, bus, device and function, if has_pci. */
	bool has_loader, has_pci;
	bool has_wayland, has_xkbcommon, has_libdw;
	char gpu[256];        /* The first discrete GPU, else the first of any kind. */
	char layer[PATH_MAX]; /* The library of ours that the loader loaded; empty if none. */
	char refusal[512];    /* If none, why the expected library cannot be loaded; empty if it can. */
};

/* Writes a struct trial to stdout. `expected_layer` is a library's path, or empty. Returns the exit status. */
int trial_report(const char *expected_layer);
