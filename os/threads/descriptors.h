/* What the game's descriptors are. Each thread is asked for its own, since ours have a table apart. */
#pragma once

#include "core/input/raw_thread_sample.h"

#define DESCRIPTORS_NOTED_MAX 64

/* Writes a file's path as plain text, keeping its end if it is long. Leaves `path` alone for the other kinds. */
enum descriptor_kind descriptor_identify(int32_t tid, int descriptor, char *path, size_t capacity);

/* Whether it is a socket that leads to an X server or a Wayland compositor. False before Linux 5.6. */
bool descriptor_is_display(int descriptor);

/* The game's open files, and how far into each it has come. Starts zeroed. */
struct open_files {
	size_t count;
	bool incomplete;
	struct open_file {
		int descriptor;
		uint64_t position;
	} files[DESCRIPTORS_NOTED_MAX];
};

/* A thread that reads from the page cache never blocks, so its descriptor is never seen. This finds the one file that
 * has moved on since the last call, or else the only one that is open for that; negative if there is no single one. */
int descriptor_in_use(int32_t tid, bool for_writing, struct open_files *last);
