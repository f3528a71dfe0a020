/* A hotkey, as the options name it and the keyboard code matches it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HOTKEY_KEYS_MAX 4

/* Added to the keysym of a left-hand modifier when the right-hand one, always the next keysym, will do as well. */
#define HOTKEY_EITHER_SIDE 0x40000000u

/* Keys held together, as unshifted keysyms. With none, it is unbound. */
struct hotkey {
	uint32_t keysyms[HOTKEY_KEYS_MAX];
	size_t count;
};
