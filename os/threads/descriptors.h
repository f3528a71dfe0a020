/* Identifies the game's descriptors. Each is looked up through a game thread, since Culprit's have private tables. */
#pragma once

#include "core/input/raw_thread_sample.h"

#define DESCRIPTORS_NOTED_MAX 64

/* For a file, writes its path as plain text, keeping the end of a long path. Leaves `path` alone for other kinds. */
enum descriptor_kind descriptor_identify(int32_t tid, int descriptor, char *path, size_t capacity);

/* Returns whether the socket leads to an X server or a Wayland compositor. Always false before Linux 5.6. */
bool descriptor_is_display(int descriptor);

/* The game's open files and their positions. Starts zeroed. */
struct open_files {
	size_t count;
	bool incomplete;
	struct open_file {
		int descriptor;
		uint64_t position;
	} files[DESCRIPTORS_NOTED_MAX];
};

/* A thread that reads from the page cache never blocks, so its descriptor is never seen. This returns the only file
 * whose position changed since the last call, or the only file open in that mode, or else -1. */
int descriptor_in_use(int32_t tid, bool for_writing, struct open_files *last);
