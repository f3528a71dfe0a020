/* Separates a thread's file reads and writes from those on pipes, sockets and eventfds. The kernel counts all alike. */
#pragma once

#include "core/input/thread_sample.h"

/* Small calls can explain kernel time only if they are at least this dense, for each ms of it. */
#define TRANSFER_CALLS_A_MS 400.f

/* The read or write that a thread was seen blocked in. All zeros if there is none. */
struct blocked_transfer {
	bool reads_file, writes_file;
	uint64_t asked_bytes; /* The size of a read from anything but a file. */
};

/* The state for one thread. Starts zeroed. */
struct transfers {
	struct blocked_transfer now;
	bool read_file, wrote_file; /* Seen since the last counts. */
	uint64_t asked_bytes;
	int64_t asked_ns, small_reads_ns;
};

/* Call for each sample that finds that the thread has run. */
void transfers_note(struct transfers *transfers, struct blocked_transfer blocked, int64_t at_ns);
/* Removes all but file transfers from `counts`, which cover `kernel_ms` of kernel time since the last call. */
void transfers_keep_files(struct transfers *transfers, struct kernel_counts *counts, float kernel_ms, bool is_wine,
                          int64_t at_ns);
