/* A hotkey, as shared by the option parser and the keyboard code. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HOTKEY_KEYS_MAX 4

/* A flag on a left-hand modifier's keysym. It accepts the right-hand modifier too, which is the next keysym. */
#define HOTKEY_EITHER_SIDE 0x40000000u

/* Keys that are held together, as unshifted keysyms. A hotkey with no keys is unbound. */
struct hotkey {
	uint32_t keysyms[HOTKEY_KEYS_MAX];
	size_t count;
};
