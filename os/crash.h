/* Hears of a fatal signal, and then lets it take the course that it would have taken without us. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct crash {
	int signal;
	int32_t tid;
	uintptr_t address; /* Of the instruction. */
	bool is_certain;   /* If not, the game's own handler runs next, and may recover. */
};

/* These three are for one thread at a time. */

/* `on_crash` runs once for a crash, never in a forked child, and inside a signal handler on the thread that crashed: it
 * must be async-signal-safe, use little stack, and return. At most once, it may also run for a fault that the game's
 * own handler then recovers from. Does nothing if installed. */
void crash_install(void (*on_crash)(const struct crash *crash));
void crash_uninstall(void);
/* To be called about once a second. Puts our handler back in front of one that has replaced it, and logs whose that is.
 * Does nothing unless installed. */
void crash_guard(void);

/* The name of the file that is mapped at an address, as plain text, and the address's offset from where that file was
 * loaded. If there is none, gives false and leaves both alone. Any thread; allocates nothing and takes no lock that a
 * crashed thread could hold. */
bool crash_locate(uintptr_t address, char *module, size_t capacity, uint64_t *offset);
