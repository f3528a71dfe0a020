/* A trial starts Vulkan as a game of this word size would, and records what happened. A driver or a layer may crash or
 * hang, so a trial runs in a process of its own. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* The program that calls trial_report for the 32-bit layer. It is installed beside that layer. */
#define TRIAL_PROGRAM "culprit-trial"

/* The layout is the same in 32-bit and 64-bit processes. */
struct trial {
	int32_t instance_result; /* A VkResult. */
	uint32_t loader_version;
	uint32_t gpu_count, software_gpu_count;
	uint32_t pci[4]; /* The chosen GPU's domain, bus, device and function, if has_pci. */
	bool has_loader, has_pci;
	bool has_wayland, has_xkbcommon, has_libdw;
	char gpu[256];        /* The first discrete GPU, else the first of any kind. */
	char layer[PATH_MAX]; /* The path of the Culprit layer that the loader loaded, or empty. */
	char refusal[512];    /* If no layer was loaded, dlopen's error for the expected library, or empty. */
};

/* Writes a struct trial to stdout. `expected_layer` is a library's path, or empty. Returns the exit status. */
int trial_report(const char *expected_layer);
