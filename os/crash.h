/* Reports a fatal signal, and then passes it on to the handler or default action that would have received it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct crash {
	int signal;
	int32_t tid;
	uintptr_t address; /* The address of the instruction. */
	bool is_certain;   /* If false, the game's own handler runs next and may recover. */
};

/* Only one thread at a time may call the next three functions. */

/* `on_crash` runs once per crash, in a signal handler on the crashed thread, and never in a forked child. It must be
 * async-signal-safe, use little stack, and return. At most once, it may also run for a fault that the game's own
 * handler then recovers from. A second crash_install does nothing. */
void crash_install(void (*on_crash)(const struct crash *crash));
void crash_uninstall(void);
/* Call this about once a second. If another handler has replaced Culprit's, puts Culprit's back in front and logs the
 * other handler's module. Does nothing unless crash_install was called. */
void crash_guard(void);

/* Finds the name of the file that is mapped at an address, and the address's offset from the file's load address. If no
 * file is mapped there, returns false and changes neither. Any thread may call it. It allocates nothing and takes no
 * lock that a crashed thread could hold. */
bool crash_locate(uintptr_t address, char *module, size_t capacity, uint64_t *offset);
