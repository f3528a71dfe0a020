/* Copies the game's memory without faulting. */
#pragma once

#include <stdint.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Returns how many bytes came before the first page that cannot be read. `tid` is any living thread of this process. */
static inline size_t copy_memory(int32_t tid, void *copy, uintptr_t address, size_t bytes)
{
	struct iovec to = { copy, bytes };
	struct iovec from = { (void *)address, bytes }; /* NOLINT(performance-no-int-to-ptr) */
	long copied = syscall(SYS_process_vm_readv, tid, &to, 1UL, &from, 1UL, 0UL);

	return copied > 0 ? (size_t)copied : 0;
}
