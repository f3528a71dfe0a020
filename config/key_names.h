/* Hotkeys as text: keysym names in any case, joined by +. */
#pragma once

#include "base/hotkey.h"
#include "base/text.h"

/* Overwrites `typed`. On failure, says why in `problem`. */
bool key_names_parse(char *typed, struct hotkey *hotkey, struct text *problem);
/* The hotkey must have come from key_names_parse. */
void key_names_describe(const struct hotkey *hotkey, struct text *out);
