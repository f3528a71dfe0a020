/* Tells a thread's reads and writes of files from those of pipes, sockets and events, which the kernel counts alike. */
#pragma once

#include "core/input/thread_sample.h"

/* Small calls can explain kernel time only if they are at least this dense, for each ms of it. */
#define TRANSFER_CALLS_A_MS 400.f

/* The read or write that a thread was seen blocked in. Zeroed, there is none. */
struct blocked_transfer {
	bool reads_file, writes_file;
	uint64_t asked_bytes; /* By a read of anything else. */
};

/* One thread's. Starts zeroed. */
struct transfers {
	struct blocked_transfer now;
	bool read_file, wrote_file; /* Seen since the last counts. */
	uint64_t asked_bytes;
	int64_t asked_ns, small_reads_ns;
};

/* At each look that finds that the thread has run. */
void transfers_note(struct transfers *transfers, struct blocked_transfer blocked, int64_t at_ns);
/* Leaves in the counts what went to or from files. They are those since the last call, made in that much kernel time.
 */
void transfers_keep_files(struct transfers *transfers, struct kernel_counts *counts, float kernel_ms, bool is_wine,
                          int64_t at_ns);
